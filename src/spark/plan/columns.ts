/** Plans print literals without quotes, so 'Brand#23' looks just like a column with its id. */
import { columnsIn, isColumn, listAfter, splitArguments, withoutIds } from './text.js';
import { isCacheScan } from './nodes.js';
import { nodesOf, type PlanNode } from './tree.js';

/** The columns of an expression at this node, with their ids. Within a compound one, only those that the plan declares. */
export function declaredColumnsIn(node: PlanNode, expression: string): string[] {
  if (isColumn(expression)) return [expression];
  const nodes = nodesOf(node);
  const declared = new Set(nodes.flatMap(outputsOf));
  // Long lists are cut short, and a scan's schema may still hold the name.
  const schemas = nodes.map(({ metadata }) => metadata.ReadSchema ?? '').join();
  return columnsIn(expression).filter((column) => {
    const name = withoutIds(column);
    return declared.has(name) || schemas.includes(`<${name}:`) || schemas.includes(`,${name}:`);
  });
}

/** The bare columns in the lists that a node has as arguments, such as the partition columns of a write. */
export function listedColumnsOf({ text }: PlanNode): string[] {
  return listedItems(text).filter(isColumn).map(withoutIds);
}

function listedItems(text: string): string[] {
  return splitArguments(text).flatMap((argument) =>
    argument.startsWith('[') ? listAfter(argument, '[') : [],
  );
}

function outputsOf(node: PlanNode): string[] {
  if (node.name === 'Range') return ['id'];
  const { name, text, children } = node;
  // A scan or a projection lists its output first. A generator or a Python call lists it last.
  const listsFirst =
    children.length === 0 || isCacheScan(node) || /^(Batch)?Scan|^(Project|Window)$/.test(name);
  const items = listsFirst
    ? listAfter(text, '[')
    : /^Generate$|Python|Pandas|^Expand$/.test(name)
      ? listedItems(text)
      : [];
  return items
    .map((item) => item.split(' AS ').at(-1) ?? '')
    .filter(isColumn)
    .map(withoutIds);
}
