import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes, formatMs, formatRatio, plural } from '../../../base/format.js';
import { maxBy, sum } from '../../../base/statistics.js';
import { MIB } from '../../../base/byte-size.js';
import {
  ADAPTIVE_BROADCAST_THRESHOLD,
  BROADCAST_THRESHOLD,
  BROADCAST_TIMEOUT,
} from '../../../spark/settings/conf.js';
import { joinOf, keysOn } from '../../../spark/plan/joins.js';
import { isBroadcast } from '../../../spark/plan/nodes.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { bytesOfRows, reasonFor, sourceBytesOf, type BroadcastReason } from '../../query/broadcast-size.js';
import { failureOf, type Failure } from '../../query/failure.js';
import { configured, measured } from '../../findings/figures.js';
import { smallestHeap } from '../../query/memory.js';
import { placeOf } from '../../findings/place.js';
import { fitsInBroadcast, stopBroadcasting, waitLongerForCores } from './remedies.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis, type Thresholds } from '../../rule.js';
import { FAILURE, type Impact } from '../../findings/severity.js';
import { isSameNode, stageFeeding, stageRunning } from '../../query/stage-graph.js';

const thresholds = {
  factor: threshold(
    10,
    'A hash table takes two to five times the bytes that the threshold is compared with.',
  ),
  minBytes: sizeThreshold(
    16 * MIB,
    'A smaller broadcast endangers no driver, however low the threshold is set.',
  ),
};

const WHY: Record<BroadcastReason, string> = {
  hint: 'By the size of its source the planner would not choose it, so a broadcast hint is the likely reason; logs do not show hints.',
  underestimated:
    'It comes from a source small enough for the planner to choose it unasked. A hint would look the same, as logs do not show hints.',
  unknown:
    'The log does not show whether a hint chose it or a low estimate, as when few columns of a wide table are read.',
};

const DEFAULT_THRESHOLD = 10 * MIB;
/** Half of the 8 GiB at which Spark refuses to broadcast. */
const NEAR_HARD_LIMIT = 4096 * MIB;

/** A broadcast far above the threshold was not demoted. */
export const broadcastOversized = defineRule({
  name: 'broadcast-oversized',
  needsSparkPlan: true,
  thresholds,
  check(query, limits) {
    const broadcasts = query.plan ? distinctNodesOf(query.plan).filter(isBroadcast) : [];
    const failure = failureOf(query);
    return [
      ...(failure?.inBroadcast ? [failed(query, failure, broadcasts)] : []),
      ...broadcasts.flatMap((node) => oversized(query, node, limits) ?? []),
    ];
  },
});

function thresholdOf({ settings }: QueryFacts): number {
  return Math.max(settings.get(BROADCAST_THRESHOLD), settings.get(ADAPTIVE_BROADCAST_THRESHOLD));
}

function oversized(
  query: QueryFacts,
  node: PlanNode,
  limits: Thresholds<typeof thresholds>,
): Diagnosis | undefined {
  const bytes = query.metric(node, 'data size') ?? 0;
  const rows = query.metric(node, 'number of output rows') ?? 0;
  const limit = thresholdOf(query) > 0 ? thresholdOf(query) : DEFAULT_THRESHOLD;
  if (bytesOfRows(node, bytes, rows) < Math.max(limit * limits.factor, limits.minBytes)) return undefined;

  const cause = reasonFor(query, node);
  const ms = sum(
    ['time to collect', 'time to build', 'time to broadcast'].map((name) => query.metric(node, name) ?? 0),
  );
  const sourceBytes = sourceBytesOf(query, node);
  return {
    cause,
    ...locate(query, node),
    summary:
      `A broadcast of ${plural(rows, 'row')} took ${formatBytes(bytes)} on the driver and on every executor, ` +
      `${formatRatio(bytes / limit)} the ${thresholdOf(query) > 0 ? '' : 'default '}threshold. ${WHY[cause]}`,
    impact: riskOf(query, node, bytes, cause, ms),
    evidence: {
      broadcastBytes: measured('Broadcast, in memory', bytes, 'bytes'),
      rows: measured('Its rows', rows, 'count'),
      ...(sourceBytes !== undefined && { sourceBytes: measured('Its source', sourceBytes, 'bytes') }),
      broadcastMs: measured('Collecting, building and sending', ms, 'ms'),
      thresholdBytes: configured('Threshold', limit, 'bytes'),
      heapBytes: configured('Smallest heap that holds it', smallestHeap(query), 'bytes'),
    },
    remedy: stopBroadcasting(query, node, cause),
  };
}

/** A hint that fits in memory is somebody's choice. A wrong estimate is nobody's, and grows unseen. */
function riskOf(
  query: QueryFacts,
  node: PlanNode,
  bytes: number,
  reason: BroadcastReason,
  ms: number,
): Impact {
  // One stage builds the broadcast, and every task of the join's stage holds it.
  const touched = [stageFeeding(query, node), node.parent && stageRunning(query, node.parent)].filter(
    (stage) => stage !== undefined,
  );
  if (bytes >= Math.min(NEAR_HARD_LIMIT, smallestHeap(query) / 2))
    return { kind: 'rated', severity: 'critical', touched };
  if (reason === 'underestimated' || !fitsInBroadcast(query, bytes))
    return { kind: 'rated', severity: 'warning', touched };
  return { kind: 'exposure', ms, touched };
}

function failed(query: QueryFacts, failure: Failure, broadcasts: readonly PlanNode[]): Diagnosis {
  const unfinished = broadcasts.filter((node) => !query.metric(node, 'time to broadcast'));
  const node =
    unfinished.find((each) => isSameNode(failure.stage?.fragment?.output, each)) ??
    maxBy(unfinished, (each) => sourceBytesOf(query, each) ?? Infinity);
  const common = { cause: 'failed', ...locate(query, node), impact: FAILURE };
  const remedy = stopBroadcasting(query, node, node ? reasonFor(query, node) : 'unknown');
  if (failure.kind !== 'broadcast-timeout') {
    const why =
      failure.kind === 'result-too-large' ? 'passed spark.driver.maxResultSize' : 'was too large to build';
    const summary = `The query failed because a broadcast ${why}. Spark reports no size for a broadcast that fails.`;
    return { ...common, stage: failure.stage?.id ?? common.stage, summary, evidence: {}, remedy };
  }

  // The timer also runs while the broadcast's tasks wait for a core, and then its size is not at fault.
  const limitMs = query.settings.get(BROADCAST_TIMEOUT) * 1000;
  const queuedMs = ((node && stageFeeding(query, node)) ?? query.stages.at(-1))?.queuedMs;
  const starved = queuedMs !== undefined && queuedMs >= limitMs / 2;
  return {
    ...common,
    summary:
      `The query failed because a broadcast was not ready within ${formatMs(limitMs)}.` +
      (starved ? ` Its tasks spent ${formatMs(queuedMs)} waiting for a free core.` : '') +
      (queuedMs === undefined
        ? ' None of its tasks ended, so also check that the cluster had a free core.'
        : ''),
    evidence: {
      timeoutMs: configured('Time allowed', limitMs, 'ms'),
      ...(queuedMs !== undefined && { queuedMs: measured('Waiting for a core', queuedMs, 'ms') }),
    },
    remedy: starved ? waitLongerForCores(query, queuedMs) : remedy,
  };
}

function locate(query: QueryFacts, node: PlanNode | undefined): Pick<Diagnosis, 'stage' | 'place'> {
  const stage = node && stageFeeding(query, node);
  const join = node?.parent && joinOf(node.parent);
  const keys = join?.buildSide ? keysOn(join, join.buildSide) : [];
  return { stage: stage?.id ?? null, place: placeOf(query, stage, node, keys) };
}
