import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes, formatCount } from '../../../base/format.js';
import { MIB } from '../../../base/byte-size.js';
import {
  ACCURATE_BLOCK_SKEW_FACTOR,
  ACCURATE_BLOCK_THRESHOLD,
  ADVISORY_SIZE,
  AQE_ENABLED,
  FORCE_SKEW_JOIN,
  REBALANCE_SKEW_ENABLED,
  SKEW_FACTOR,
  SKEW_JOIN_ENABLED,
  SKEW_THRESHOLD,
} from '../../../spark/settings/conf.js';
import type { Properties, Settings } from '../../../spark/settings/settings.js';
import { skewTargetSize, splitByTarget } from '../../../spark/aqe/skew-split.js';
import { isMicroBatch } from '../../query/aqe-state.js';
import { isRebalance, type HotKey, type Obstacle } from './hot-key.js';
import type { Advice } from '../../rule.js';
import { changesTo, powerOfTwoAbove, powerOfTwoBelow, setStatements } from '../../advice/changes.js';
import * as rewrite from './hot-key-rewrites.js';

export function hotKeyRemedy(query: QueryFacts, hot: HotKey, obstacles: readonly Obstacle[]): Advice {
  const { settings } = query;
  const { join } = hot;
  const lacksMappers = obstacles.includes('single-mapper') || obstacles.includes('few-mappers');
  if (!join || join.strategy === 'BroadcastHashJoin') {
    if (hot.shuffle && isRebalance(hot.shuffle) && (lacksMappers || !hot.consumer))
      return letRebalanceSplit(query, lacksMappers);
    return join ? rewrite.rebalanceStreamedSide(query, hot, join) : rewrite.withoutJoin(query, hot);
  }
  if (obstacles.includes('few-mappers')) return rewrite.spreadOverMappers(hot, join, hot.mappers);

  const changes = splittingChanges(settings, hot, obstacles);
  const withChanges = (advice: Advice): Advice => ({
    ...advice,
    code: [...setStatements(changes), advice.code].join('\n'),
  });
  if (obstacles.includes('join-type')) return withChanges(rewrite.splittableJoin(join));

  const beyondAqe =
    obstacles.length === 0 ||
    obstacles.includes('plan-shape') ||
    isMicroBatch(query) ||
    !settings.supports(obstacles.includes('extra-shuffle') ? FORCE_SKEW_JOIN : SKEW_JOIN_ENABLED);
  if (beyondAqe) return rewrite.salt(hot, join);
  if (obstacles.includes('single-mapper')) return withChanges(rewrite.spreadOverMappers(hot, join));

  return {
    text:
      'Let AQE split the hot partition, by applying all of these settings.' +
      (obstacles.includes('extra-shuffle') ? ' The price is one more shuffle after the join.' : ''),
    settings: changes,
    code: rewrite.findHotKey(join),
    prediction: predictSplit(settings.with(changes), hot),
  };
}

/** The optimizer drops a repartition right under a rebalance, so the map tasks must come from further up. */
function letRebalanceSplit({ settings }: QueryFacts, lacksMappers: boolean): Advice {
  if (lacksMappers)
    return {
      text: `Keep the rebalance, and give the stage before it more map tasks. ${rewrite.SMALLER_SPLITS}`,
    };
  return {
    text: 'Keep the rebalance. AQE cuts its partitions where they are above the advisory size, unless a later step needs each key whole.',
    settings: changesTo(settings, [
      [AQE_ENABLED, true],
      [REBALANCE_SKEW_ENABLED, true],
    ]),
  };
}

/** Each bound gets a margin of two, so that the next run's data does not slip under it again. */
function splittingChanges(settings: Settings, hot: HotKey, obstacles: readonly Obstacle[]): Properties {
  const { bytes, otherPartitionBytes, mappers, task } = hot;
  const halfFactor = Math.max(2, Math.floor(bytes / Math.max(otherPartitionBytes, 1) / 2));
  // The advisory size holds for the whole job, so it goes no lower than a fair number of pieces needs.
  const pieceBytes = Math.max(task.flow.typical.bytes, bytes / 16, MIB);
  const hidden = obstacles.includes('hidden-by-map-status');
  const tooSmall = obstacles.includes('below-threshold');
  return changesTo(settings, [
    [AQE_ENABLED, true],
    [SKEW_JOIN_ENABLED, true],
    tooSmall && [SKEW_THRESHOLD, Math.min(settings.get(SKEW_THRESHOLD), powerOfTwoBelow(bytes / 2))],
    tooSmall && [SKEW_FACTOR, Math.min(settings.get(SKEW_FACTOR), halfFactor)],
    // The pieces are of the advisory size, so a large one would leave them heavy, or the partition whole.
    settings.get(ADVISORY_SIZE) > 2 * pieceBytes && [ADVISORY_SIZE, powerOfTwoAbove(pieceBytes)],
    obstacles.includes('extra-shuffle') && [FORCE_SKEW_JOIN, true],
    hidden &&
      (settings.supports(ACCURATE_BLOCK_SKEW_FACTOR)
        ? [ACCURATE_BLOCK_SKEW_FACTOR, 5]
        : [ACCURATE_BLOCK_THRESHOLD, powerOfTwoBelow(bytes / mappers / 2)]),
  ]);
}

/** Supposes that every mapper wrote an equal part of the hot key. */
function predictSplit(settings: Settings, { bytes, mappers, otherPartitionBytes }: HotKey): string | null {
  if (!Number.isFinite(mappers)) return null;
  const blocks = new Array<number>(mappers).fill(bytes / mappers);
  const pieces = splitByTarget(blocks, skewTargetSize(settings, otherPartitionBytes)).length;
  return `One task of ${formatBytes(bytes)} becomes about ${formatCount(pieces)} of ${formatBytes(bytes / pieces)}.`;
}
