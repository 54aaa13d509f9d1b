import type { QueryFacts } from '../../../model/facts.js';
import type { Figure } from '../../../model/finding.js';
import { formatBytes, formatShare } from '../../../base/format.js';
import { groupBy } from '../../../base/statistics.js';
import {
  ADAPTIVE_BROADCAST_THRESHOLD,
  BROADCAST_MEMORY_LIMIT,
  NON_EMPTY_RATIO,
} from '../../../spark/settings/conf.js';
import {
  canBroadcast,
  childOn,
  joinIdentity,
  keysOn,
  otherSide,
  SIDES,
  type Side,
} from '../../../spark/plan/joins.js';
import { isBroadcast, shuffleOf } from '../../../spark/plan/nodes.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { ranAdaptively } from '../../query/aqe-state.js';
import { configured, estimated, measured } from '../../findings/figures.js';
import { perQuery } from '../../query/per-query.js';
import { placeOf } from '../../findings/place.js';
import {
  allowSparseBroadcast,
  broadcastOrPlanForShuffle,
  fitsInBroadcast,
  planForShuffle,
} from './remedies.js';
import { defineRule, type Diagnosis } from '../../rule.js';
import { hasShuffleHint, joinExposure, joinRisk, shuffleJoinsOf, type ShuffleJoin } from './shuffle-joins.js';
import { directShuffle, nearestShuffle, readerOf } from '../../query/stage-graph.js';

/** A broadcast join, planned or due, ran as a shuffle join. */
export const broadcastDemotion = defineRule({
  name: 'broadcast-demotion',
  needsSparkPlan: true,
  thresholds: {},
  check(query) {
    if (!ranAdaptively(query)) return [];
    return shuffleJoinsOf(query).flatMap((ran) => demotionOf(query, ran) ?? []);
  },
});

function demotionOf(query: QueryFacts, ran: ShuffleJoin): Diagnosis | undefined {
  const plannedSide = demotedBuildSides(query).get(joinIdentity(ran.join));
  if (!plannedSide && hasShuffleHint(query)) return undefined;
  const takenBack = plannedSide && forMemoryLimit(query, ran, plannedSide);
  if (takenBack) return takenBack;
  const sides = plannedSide ? [plannedSide] : SIDES.toReversed();
  const sparse = sides.map((side) => forEmptyPartitions(query, ran, side)).find(Boolean);
  return sparse ?? (plannedSide && forSize(query, ran, plannedSide));
}

/** By the join's identity. Any version of the plan counts: a join can go from sort-merge to broadcast and back. */
const demotedBuildSides = perQuery(({ planVersions }) => {
  const versions = planVersions.map(({ joins }) =>
    groupBy(
      joins.filter(({ strategy }) => strategy === 'BroadcastHashJoin'),
      joinIdentity,
    ),
  );
  const sides = new Map<string, Side | undefined>();
  for (const [identity, broadcasts] of versions.flatMap((version) => [...version])) {
    // Two joins can share their keys, as under a union. One was demoted only if fewer are broadcasts now.
    const remaining = versions.at(-1)?.get(identity)?.length ?? 0;
    if (broadcasts.length > remaining) sides.set(identity, broadcasts[0].buildSide ?? undefined);
  }
  return sides;
});

function forMemoryLimit(query: QueryFacts, ran: ShuffleJoin, side: Side): Diagnosis | undefined {
  const build = childOn(ran.node, side);
  const shuffle = nearestShuffle(build);
  const bytes = (shuffle && query.metric(shuffle, 'data size')) ?? 0;
  const limit = query.settings.get(BROADCAST_MEMORY_LIMIT);
  if (bytes <= limit || !abandonedABroadcast(query)) return undefined;
  return diagnosis(query, ran, side, {
    cause: 'memory-limit',
    why:
      `its ${side} side measured ${formatBytes(bytes)}, above the bundled engine's memory limit of ${formatBytes(limit)}. ` +
      'Spark has no such limit: it would still broadcast, and could run out of memory',
    impact: joinRisk(query, ran, 'warning'),
    evidence: {
      buildBytes: measured('Build side, uncompressed', bytes, 'bytes'),
      limitBytes: configured('Memory limit', limit, 'bytes'),
    },
    remedy: {
      text: 'Ask for the shuffle join, and remove any broadcast hint on this side.',
      code: planForShuffle(build),
    },
  });
}

/** A broadcast ran, and the plan no longer has it. Only the bundled engine does that to a join that stays. */
const abandonedABroadcast = perQuery(({ settings, jobs, plan }) => {
  const kept = plan ? distinctNodesOf(plan).filter(isBroadcast).length : 0;
  return (
    settings.properties['spark.shufflewatch.engine'] === 'bundled' &&
    jobs.filter((job) => job.broadcast).length > kept
  );
});

function forSize(query: QueryFacts, ran: ShuffleJoin, side: Side): Diagnosis {
  const build = childOn(ran.node, side);
  const shuffle = nearestShuffle(build);
  // Uncompressed, as AQE judges it. Bytes on disk can be a hundred times fewer.
  const bytes = shuffle && query.metric(shuffle, 'data size');
  const limit = query.settings.get(ADAPTIVE_BROADCAST_THRESHOLD);
  const outgrew = bytes !== undefined && bytes > limit;
  const limitText = limit < 0 ? 'is switched off' : `is ${formatBytes(limit)}`;
  return diagnosis(query, ran, side, {
    cause: outgrew || limit < 0 ? 'size' : 'unknown',
    why: outgrew
      ? `its ${side} side measured ${formatBytes(bytes)}, and the run-time broadcast threshold ${limitText}`
      : 'the sizes in the log do not show why',
    // Where the side is too large to broadcast, the demotion saved the query.
    impact:
      outgrew && fitsInBroadcast(query, bytes) ? joinExposure(query, ran) : joinRisk(query, ran, 'info'),
    evidence: bytes === undefined ? {} : { buildBytes: measured('Build side, uncompressed', bytes, 'bytes') },
    remedy: broadcastOrPlanForShuffle(query, build, outgrew ? bytes : undefined),
  });
}

function forEmptyPartitions(query: QueryFacts, ran: ShuffleJoin, side: Side): Diagnosis | undefined {
  const shuffle = directShuffle(childOn(ran.node, side));
  const bytes = shuffle && query.metric(shuffle, 'data size');
  if (
    !bytes ||
    !canBroadcast(ran.join.type, side) ||
    bytes > query.settings.get(ADAPTIVE_BROADCAST_THRESHOLD)
  )
    return undefined;

  // A shuffle join skips partitions whose preserved side is empty, so for these types AQE looks at that side.
  const judgedSide = /^(LeftOuter|RightOuter|LeftAnti)$/.test(ran.join.type) ? otherSide(side) : side;
  const filled = filledShare(query, directShuffle(childOn(ran.node, judgedSide)));
  const least = query.settings.get(NON_EMPTY_RATIO);
  if (!filled || filled.value >= least) return undefined;

  return diagnosis(query, ran, side, {
    cause: 'empty-partitions',
    why:
      `its ${side} side is only ${formatBytes(bytes)}, but the ${judgedSide} side fills at most ${formatShare(filled.value)} ` +
      `of the partitions, and under ${formatShare(least)} AQE declines to broadcast`,
    impact: joinExposure(query, ran),
    evidence: { buildBytes: measured('Build side, uncompressed', bytes, 'bytes'), nonEmptyShare: filled },
    remedy: allowSparseBroadcast(query, childOn(ran.node, side)),
  });
}

function filledShare(query: QueryFacts, shuffle: PlanNode | undefined): Figure | undefined {
  if (!shuffle) return undefined;
  const label = 'Partitions with rows';
  const { partitions } = shuffleOf(shuffle);
  const reader = readerOf(shuffle);
  const empty = reader && query.metric(reader, 'number of empty partitions');
  if (empty) return measured(label, 1 - empty / partitions, 'share');
  // Spark before 4.1 does not count them, but a row fills one partition at most.
  const records = query.metric(shuffle, 'shuffle records written');
  return records ? estimated(label, Math.min(records / partitions, 1), 'share') : undefined;
}

function diagnosis(
  query: QueryFacts,
  { node, join, stage }: ShuffleJoin,
  side: Side,
  { why, evidence, ...rest }: Pick<Diagnosis, 'cause' | 'impact' | 'evidence' | 'remedy'> & { why: string },
): Diagnosis {
  const place = placeOf(query, stage, node, keysOn(join, side));
  const was = rest.cause === 'empty-partitions' ? 'could have been' : 'was planned as';
  return {
    ...rest,
    stage: stage.id,
    summary: `The join on ${place.keys.join(', ')} ${was} a broadcast and ran as a ${join.strategy}: ${why}.`,
    place,
    evidence: {
      ...evidence,
      thresholdBytes: configured(
        'Run-time threshold',
        query.settings.get(ADAPTIVE_BROADCAST_THRESHOLD),
        'bytes',
      ),
      joinStageMs: measured("The join's stage", stage.ms, 'ms'),
      queryMs: measured('Whole query', query.ms, 'ms'),
    },
  };
}
