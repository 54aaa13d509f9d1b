/** What a rewrite may call a node's rows and keys. A name stands only where it gives the same result. */
import {
  aggregationOf,
  isAggregate,
  isBroadcast,
  isCacheScan,
  isFileScan,
  isShuffle,
  isShuffleReader,
  sourceOf,
} from '../../spark/plan/nodes.js';
import { isColumn, listAfter, withoutIds } from '../../spark/plan/text.js';
import type { PlanNode } from '../../spark/plan/tree.js';
import { keyNames, soleTable } from '../findings/place.js';

/**
 * The table whose rows the node gives unchanged, or else `placeholder`. The planner's own filters look
 * like the user's, so only one that drops the NULLs of `neverNull` counts as no change.
 */
export function tableName(
  node: PlanNode | undefined,
  placeholder: string,
  neverNull: readonly string[] = [],
): string {
  return (node && isWholeTable(node, neverNull) ? soleTable(node) : undefined) ?? placeholder;
}

/** One term for each key: its name, or a placeholder where it is computed. */
export function keyTerms(node: PlanNode, keys: readonly string[]): string[] {
  return keys.map((key) => {
    const names = keyNames(node, [key]);
    if (isColumn(key) && names.join() === withoutIds(key)) return withoutIds(key);
    return names.length > 0 ? `<expression_of_${names.join('_')}>` : '<expression>';
  });
}

function isWholeTable(node: PlanNode, neverNull: readonly string[]): boolean {
  if (isCacheScan(node)) return sourceOf(node) !== undefined;
  if (isFileScan(node)) return readsEveryFile(node, neverNull);
  const [child] = node.children;
  return child !== undefined && keepsRows(node, neverNull) && isWholeTable(child, neverNull);
}

function keepsRows(node: PlanNode, neverNull: readonly string[]): boolean {
  if (node.name === 'Project') return listAfter(node.text, '[').every(isColumn);
  if (node.name === 'Filter') return dropsOnlyNulls(node.text.slice('Filter'.length), neverNull);
  if (isAggregate(node)) {
    // A partial aggregate is the first half of the one that is being rewritten.
    const { functions } = aggregationOf(node);
    return functions.length > 0 && functions.every((call) => call.startsWith('partial_'));
  }
  return (
    isShuffle(node) ||
    isShuffleReader(node) ||
    isBroadcast(node) ||
    ['Sort', 'ColumnarToRow'].includes(node.name)
  );
}

/** A filter on a partition column leaves no node of its own, and neither does a choice of folders. */
function readsEveryFile({ metadata }: PlanNode, neverNull: readonly string[]): boolean {
  const [path = '', another] = listAfter(metadata.Location ?? '', '[');
  return (
    another === undefined &&
    !path.includes('=') &&
    listAfter(metadata.PartitionFilters ?? '', '[').every((filter) => dropsOnlyNulls(filter, neverNull))
  );
}

function dropsOnlyNulls(condition: string, columns: readonly string[]): boolean {
  const rest = columns.reduce((text, column) => text.replaceAll(`isnotnull(${column})`, ''), condition);
  return /^([\s()]|AND)*$/.test(rest);
}
