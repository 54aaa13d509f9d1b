/** What the node of a file scan says about the table's partitions. */
import { listAfter, withoutIds } from './text.js';
import type { PlanNode } from './tree.js';

/** The planner adds the first to every join key, and leaves the second where it gave up pruning at run time. */
const PRUNES_NOTHING = /^(isnotnull\([^()]*\)|dynamicpruningexpression\(true\))$/;

/** True also where the node does not tell. */
export function isPruned({ metadata }: PlanNode): boolean {
  const filters = metadata.PartitionFilters;
  return filters === undefined || listAfter(filters, '[').some((filter) => !PRUNES_NOTHING.test(filter));
}

/** They are the columns that the scan gives but does not read from the files. Empty where a list is cut short. */
export function partitionColumnsOf({ text, metadata }: PlanNode): string[] {
  const schema = metadata.ReadSchema ?? '';
  const given = listAfter(text, '[');
  if (!schema.endsWith('>') || given.some((column) => !column.includes('#'))) return [];
  return given
    .map(withoutIds)
    .filter((name) => ![`<${name}:`, `,${name}:`].some((field) => schema.includes(field)));
}

export function filterAbove({ parent }: PlanNode): PlanNode | undefined {
  if (parent?.name === 'ColumnarToRow') return filterAbove(parent);
  return parent?.name === 'Filter' ? parent : undefined;
}
