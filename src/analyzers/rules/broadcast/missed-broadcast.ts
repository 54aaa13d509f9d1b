import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes } from '../../../base/format.js';
import { MIB } from '../../../base/byte-size.js';
import { ADAPTIVE_BROADCAST_THRESHOLD } from '../../../spark/settings/conf.js';
import { canBroadcast, childOn, keysOn, otherSide, SIDES, type Side } from '../../../spark/plan/joins.js';
import { ranAdaptively } from '../../query/aqe-state.js';
import { configured, measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { fitsInBroadcast, hintBroadcast, raiseBroadcastThreshold } from './remedies.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis, type Thresholds } from '../../rule.js';
import { hasShuffleHint, joinExposure, shuffleJoinsOf, type ShuffleJoin } from './shuffle-joins.js';
import { directShuffle, nearestShuffle } from '../../query/stage-graph.js';

const thresholds = {
  sizeFactor: threshold(10, 'Between sides of more equal size, a broadcast saves little.'),
  minLargeBytes: sizeThreshold(64 * MIB, 'A smaller side is sorted in a moment.'),
  minDisabledMs: threshold(
    60_000,
    'A threshold of -1 is a choice, which only a costly join should question.',
  ),
};
type Limits = Thresholds<typeof thresholds>;

/** A large side was shuffled and sorted to meet one that is safe to broadcast. */
export const missedBroadcast = defineRule({
  name: 'missed-broadcast',
  needsSparkPlan: true,
  yieldsTo: ['broadcast-demotion', 'partition-skew', 'row-skew'],
  thresholds,
  check(query, limits) {
    if (hasShuffleHint(query)) return [];
    return shuffleJoinsOf(query).flatMap((ran) =>
      SIDES.flatMap((side) => missed(query, ran, side, limits) ?? []),
    );
  },
});

function missed(query: QueryFacts, ran: ShuffleJoin, side: Side, limits: Limits): Diagnosis | undefined {
  const { node, join, stage } = ran;
  const build = childOn(node, side);
  // Uncompressed, as a broadcast would hold it. Bytes on disk can be a hundred times fewer.
  const [small, large] = [directShuffle(build), nearestShuffle(childOn(node, otherSide(side)))].map(
    (shuffle) => shuffle && query.metric(shuffle, 'data size'),
  );
  if (!small || !large || !canBroadcast(join.type, side) || !fitsInBroadcast(query, small)) return undefined;
  if (large < Math.max(small * limits.sizeFactor, limits.minLargeBytes)) return undefined;

  const limit = query.settings.get(ADAPTIVE_BROADCAST_THRESHOLD);
  const adaptive = ranAdaptively(query);
  const impact = joinExposure(query, ran);
  // AQE saw a side under its threshold and left it, so a hint or the plan's shape is behind it.
  if (adaptive && small <= limit) return undefined;
  if (limit < 0 && impact.ms < limits.minDisabledMs) return undefined;

  const cause = limit < 0 ? 'broadcast-disabled' : small > limit ? 'above-threshold' : 'overestimated';
  const why = {
    'broadcast-disabled': 'broadcast joins are switched off',
    'above-threshold': `it is above the threshold of ${formatBytes(limit)}`,
    overestimated: 'the planner took it for larger, and AQE was not there to measure it',
  }[cause];
  const place = placeOf(query, stage, node, keysOn(join, side));
  return {
    cause,
    stage: stage.id,
    summary:
      `The join on ${place.keys.join(', ')} shuffled ${formatBytes(large)} to meet ${formatBytes(small)}. ` +
      `Its ${side} side is safe to broadcast, but ${why}.`,
    place,
    impact,
    evidence: {
      buildBytes: measured('Small side, uncompressed', small, 'bytes'),
      largeBytes: measured('Large side, uncompressed', large, 'bytes'),
      ...(limit >= 0 && { thresholdBytes: configured('Threshold', limit, 'bytes') }),
      joinStageMs: measured("The join's stage", stage.ms, 'ms'),
    },
    remedy:
      adaptive && limit >= 0
        ? { ...raiseBroadcastThreshold(query, small), code: hintBroadcast(build).code }
        : hintBroadcast(build),
  };
}
