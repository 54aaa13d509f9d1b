import { sum } from '../../base/statistics.js';
import { isFileScan, isScan, isSubquery } from '../../spark/plan/kinds.js';
import type { Operator } from '../../spark/plan/operator.js';
import { nodesOf } from '../../spark/plan/tree.js';

const RANGE_ROW_BYTES = 8;

/**
 * The total size of the files and ranges below an operator. The planner's size estimate starts from this.
 * Undefined if the log does not give the size of every source.
 */
export function sourceBytesOf(operator: Operator): number | undefined {
  const sizes = nodesOf(operator, (each) => !isSubquery(each))
    .filter((each) => isFileScan(each) || (each.children.length === 0 && !isSubquery(each)))
    .map(sizeOf);
  return sizes.every((size) => size !== undefined) ? sum(sizes) : undefined;
}

function sizeOf(source: Operator): number | undefined {
  if (isFileScan(source)) return source.measured.bytes;
  const isRange = isScan(source) && source.source === 'range' && Number.isFinite(source.plannedRows);
  return isRange ? source.plannedRows * RANGE_ROW_BYTES : undefined;
}
