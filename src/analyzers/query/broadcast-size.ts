/** How large was a broadcast, and why did the planner choose it? */
import type { QueryFacts } from '../../model/facts.js';
import { sum } from '../../base/statistics.js';
import { MIB } from '../../base/byte-size.js';
import { BROADCAST_THRESHOLD } from '../../spark/settings/conf.js';
import { isFileScan, isShuffleReader, isSubquery } from '../../spark/plan/nodes.js';
import { listAfter } from '../../spark/plan/text.js';
import { nodesOf, type PlanNode } from '../../spark/plan/tree.js';
import { perQuery } from './per-query.js';

/** An empty hash table reports this much: one with a long key starts small, any other takes a whole memory page. */
const LONG_KEY_FLOOR = MIB;
const LARGEST_PAGE = 64 * MIB;
/** A row with one field, and its entry in the table. */
const LEAST_ROW_BYTES = 24;
const RANGE_ROW_BYTES = 8;
/** The planner adds 8 bytes to every row, so no projection halves its estimate of a range. */
const RANGE_SHRINKING = 2;
/** A scan does not list the columns that it leaves out. To shrink more, they must be three in four. */
const LIKELY_FILE_SHRINKING = 4;

/** What the rows take at least. `data size` also counts what the hash table reserved and left empty. */
export function bytesOfRows(broadcast: PlanNode, reportedBytes: number, rows: number): number {
  return Math.max(reportedBytes - floorOf(broadcast), Math.min(rows * LEAST_ROW_BYTES, reportedBytes));
}

function floorOf({ text }: PlanNode): number {
  if (!text.includes('HashedRelationBroadcastMode')) return 0;
  const [key = '', another] = listAfter(text.slice(text.indexOf('HashedRelationBroadcastMode(') + 28), '(');
  return another === undefined && key.includes('bigint') ? LONG_KEY_FLOOR : LARGEST_PAGE;
}

/** Logs do not show hints, so `underestimated` says that none was needed, and not that there is none. */
export type BroadcastReason = 'hint' | 'underestimated' | 'unknown';

const plannedNoBroadcast = perQuery(({ planVersions }) =>
  planVersions[0]?.joins.every((join) => join.buildSide === null),
);

export function reasonFor(query: QueryFacts, node: PlanNode): BroadcastReason {
  // AQE chose it, by the size of a finished shuffle.
  if (node.children.some(isShuffleReader) && plannedNoBroadcast(query)) return 'underestimated';
  const limit = query.settings.get(BROADCAST_THRESHOLD);
  if (limit < 0) return 'hint';
  const sourceBytes = sourceBytesOf(query, node);
  if (sourceBytes === undefined) return 'unknown';
  if (sourceBytes <= limit) return 'underestimated';
  const nodes = nodesOf(node);
  const shrinking = nodes.some(isFileScan) ? LIKELY_FILE_SHRINKING : RANGE_SHRINKING;
  return nodes.every(keepsEstimatedRows) && sourceBytes > limit * shrinking ? 'hint' : 'unknown';
}

/** In the planner's eyes. It scales their size only by the columns read, until a limit, sample or aggregate. */
function keepsEstimatedRows(node: PlanNode): boolean {
  return isFileScan(node) || /^(BroadcastExchange|Project|Filter|ColumnarToRow|Range)$/.test(node.name);
}

/** The size from which the planner starts its estimate. Undefined if a source does not tell its own. */
export function sourceBytesOf(query: QueryFacts, broadcast: PlanNode): number | undefined {
  const leaves = nodesOf(broadcast, (node) => !isSubquery(node)).filter(
    (node) => isFileScan(node) || (node.children.length === 0 && !isSubquery(node)),
  );
  const sizes = leaves.map((leaf) =>
    leaf.name === 'Range'
      ? rangeRows(leaf) * RANGE_ROW_BYTES
      : (query.metric(leaf, 'size of files read') ?? NaN),
  );
  return Number.isNaN(sum(sizes)) ? undefined : sum(sizes);
}

/** Reads `Range (0, 600000, step=1, splits=2)`, since a failed query reports no rows. */
function rangeRows({ text }: PlanNode): number {
  const [start = '', end = '', step = ''] = listAfter(text, '(');
  return (Number(end) - Number(start)) / Number(step.replace('step=', ''));
}
