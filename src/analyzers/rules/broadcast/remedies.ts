import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes } from '../../../base/format.js';
import { MIB } from '../../../base/byte-size.js';
import {
  ADAPTIVE_BROADCAST_THRESHOLD,
  BROADCAST_THRESHOLD,
  BROADCAST_TIMEOUT,
  MAX_RESULT_SIZE,
  NON_EMPTY_RATIO,
} from '../../../spark/settings/conf.js';
import { isFileScan } from '../../../spark/plan/nodes.js';
import { nodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { ranAdaptively } from '../../query/aqe-state.js';
import type { BroadcastReason } from '../../query/broadcast-size.js';
import { smallestHeap } from '../../query/memory.js';
import { soleTable } from '../../findings/place.js';
import type { Advice } from '../../rule.js';
import { changesTo, powerOfTwoAbove } from '../../advice/changes.js';

/** Beyond this a broadcast loads the network and every executor, however large the driver. */
const LARGEST_ADVISED = 256 * MIB;

/** A hash table takes several times its rows' size, and the driver holds rows, table and blocks at once. */
const MEMORY_PER_BYTE = 16;

const HINT_FIRST =
  'If this side has a BROADCAST hint or broadcast() call, remove it, as no setting or other hint overrides it.';

/** Takes the uncompressed size. */
export function fitsInBroadcast(query: QueryFacts, bytes: number): boolean {
  const resultLimit = query.settings.get(MAX_RESULT_SIZE) || Infinity;
  return bytes <= Math.min(LARGEST_ADVISED, smallestHeap(query) / MEMORY_PER_BYTE, resultLimit / 2);
}

export function raiseBroadcastThreshold({ settings }: QueryFacts, bytes: number): Advice {
  const threshold = powerOfTwoAbove(Math.max(bytes * 1.5, MIB));
  const setting = settings.supports(ADAPTIVE_BROADCAST_THRESHOLD)
    ? ADAPTIVE_BROADCAST_THRESHOLD
    : BROADCAST_THRESHOLD;
  return {
    text: `This side is small enough to broadcast safely. Raise the threshold to ${formatBytes(threshold)}, which leaves it room to grow.`,
    settings: changesTo(settings, [[setting, threshold]]),
    prediction: 'The join runs as a BroadcastHashJoin, and its larger side is no longer sorted.',
  };
}

/** `bytes` is undefined where the size does not explain the demotion. */
export function broadcastOrPlanForShuffle(
  query: QueryFacts,
  build: PlanNode | undefined,
  bytes: number | undefined,
): Advice {
  if (bytes !== undefined && fitsInBroadcast(query, bytes)) return raiseBroadcastThreshold(query, bytes);
  return {
    text:
      'Do not force the broadcast: the demotion protected the query. The fault is the estimate that planned it, ' +
      'and Spark cannot always take a broadcast back. Correct the estimate, or ask for the shuffle join.',
    code: planForShuffle(build),
  };
}

export function stopBroadcasting(
  query: QueryFacts,
  broadcast: PlanNode | undefined,
  reason: BroadcastReason,
): Advice {
  const { settings } = query;
  const code = planForShuffle(broadcast);
  const prediction = 'The join runs as a SortMergeJoin, which holds neither side in memory.';
  // A join without an equality has no shuffled form.
  if (broadcast?.text.includes('IdentityBroadcastMode')) {
    return {
      text: 'Give the join an equality between its sides, so that it can be shuffled, or filter this side first.',
    };
  }
  if (reason === 'hint') {
    const text =
      'Remove the BROADCAST hint or broadcast() call on this side. If there is none, ask for the shuffle join.';
    return { text, code, prediction };
  }
  const measuresFirst = settings.supports(ADAPTIVE_BROADCAST_THRESHOLD) && ranAdaptively(query);
  if (!measuresFirst)
    return {
      text: `${HINT_FIRST} Then ask for the shuffle join. More memory would only put the failure off.`,
      code,
      prediction,
    };
  const withoutEstimates = changesTo(settings, [[BROADCAST_THRESHOLD, -1]]);
  return {
    text:
      `${HINT_FIRST} Then broadcast only what AQE has measured, with these settings. They make every join of the job shuffle first; ` +
      'to change this join alone, use the MERGE hint instead.',
    settings: {
      ...withoutEstimates,
      // Unless it is set, the run-time threshold follows the other down to -1.
      ...changesTo(settings.with(withoutEstimates), [
        [ADAPTIVE_BROADCAST_THRESHOLD, settings.get(ADAPTIVE_BROADCAST_THRESHOLD)],
      ]),
    },
    code,
    prediction,
  };
}

export function waitLongerForCores({ settings }: QueryFacts, queuedMs: number): Advice {
  const seconds = Math.ceil(settings.get(BROADCAST_TIMEOUT) + (2 * queuedMs) / 1000);
  return {
    text: 'The broadcast need not be smaller. Free some cores, or allow for the wait. From Spark 3.2 on, AQE does not time broadcasts out.',
    settings: changesTo(settings, [[BROADCAST_TIMEOUT, seconds]]),
  };
}

/** Plans do not show aliases, and a hint that names the table behind one does nothing. */
function hintOn(hint: 'BROADCAST' | 'MERGE', side: PlanNode | undefined): string {
  const table = soleTable(side);
  return [
    `-- Use the alias that the query gives ${table ? `the side that reads ${table}` : 'this side'}, or the table's name if it has none.`,
    '-- Spark ignores a hint with any other name.',
    `SELECT /*+ ${hint}(<alias>) */ ...;`,
  ].join('\n');
}

export function planForShuffle(build: PlanNode | undefined): string {
  const table = soleTable(build) ?? '<table>';
  const inCatalog = build && table.includes('.') && nodesOf(build).some(isFileScan);
  const analyze = [
    `-- Or give the planner real sizes (it uses them with spark.sql.cbo.enabled=true):`,
    `ANALYZE TABLE ${table} COMPUTE STATISTICS FOR ALL COLUMNS;`,
  ];
  return [hintOn('MERGE', build), ...(inCatalog ? analyze : [])].join('\n');
}

export function hintBroadcast(build: PlanNode | undefined): Advice & { code: string } {
  return {
    text: 'Ask for the broadcast with a hint, which also spares the shuffle of the larger side. A hint has no size limit, so use it only on a side that will stay small.',
    code: hintOn('BROADCAST', build),
  };
}

export function allowSparseBroadcast({ settings }: QueryFacts, build: PlanNode | undefined): Advice {
  return {
    text:
      'Spark does this on purpose, as a shuffle join can skip empty partitions. If the join is slow, lift that rule. ' +
      'A broadcast hint does better still, as it also spares the shuffle of the larger side.',
    settings: changesTo(settings, [[NON_EMPTY_RATIO, 0]]),
    code: hintBroadcast(build).code,
    prediction: 'The join runs as a BroadcastHashJoin, and its larger side is no longer sorted.',
  };
}
