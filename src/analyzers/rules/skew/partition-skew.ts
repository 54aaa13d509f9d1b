import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes, formatCount, formatRatio, formatShare, listOf } from '../../../base/format.js';
import { groupBy } from '../../../base/statistics.js';
import { MIB } from '../../../base/byte-size.js';
import { coalesceTarget, wantedPartitions } from '../../../spark/aqe/coalesce.js';
import {
  ADVISORY_SIZE,
  HIGHLY_COMPRESSED_ABOVE,
  SKEW_FACTOR,
  SKEW_THRESHOLD,
} from '../../../spark/settings/conf.js';
import { isShuffle, labelOf, shuffleOf } from '../../../spark/plan/nodes.js';
import { columnsIn } from '../../../spark/plan/text.js';
import { ancestorsOf, type PlanNode } from '../../../spark/plan/tree.js';
import { isMicroBatch } from '../../query/aqe-state.js';
import { declineOver, keyBehind, quotedKey, reasonSentence } from './engine-evidence.js';
import { configured, measured } from '../../findings/figures.js';
import { heavyTaskEvidence, heavyTaskOf, skewImpact } from './heavy-task.js';
import { hotKeyOf, obstaclesTo, type HotKey, type Obstacle } from './hot-key.js';
import { defaultParallelism } from '../../advice/partition-count.js';
import { placeOf, tablesUnder } from '../../findings/place.js';
import { hotKeyRemedy } from './hot-key-remedy.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis } from '../../rule.js';
import { readerOf } from '../../query/stage-graph.js';

/** A hot key that AQE left unsplit: one task's bytes and records rise together. */
export const partitionSkew = defineRule({
  name: 'partition-skew',
  needsSparkPlan: true,
  // A hot key that a stage collects into one giant row is reported once, as that row.
  yieldsTo: ['row-skew'],
  thresholds: {
    bytesFactor: threshold(4, 'Healthy stages, and joins that AQE has split, stay within twice the median.'),
    minBytes: sizeThreshold(8 * MIB, 'A smaller excess is read in a moment, whatever its ratio.'),
  },
  check(query, thresholds) {
    const hotKeys = query.stages
      .flatMap((stage) => heavyTaskOf(query, stage, 'shuffleRead', thresholds) ?? [])
      .filter((task) => task.kind === 'many-rows')
      .map((task) => hotKeyOf(query, task))
      .filter((hot) => hasKey(hot) && !isReadersDoing(query, hot));
    const origins = originsOf(hotKeys);
    const byOrigin = groupBy(hotKeys, (hot) => origins.get(hot.shuffle) ?? hot);
    return [...byOrigin].map(([origin, trail]) => diagnose(query, origin, trail));
  },
});

/** A round-robin shuffle deals rows out whatever they hold. */
function hasKey({ shuffle }: HotKey): boolean {
  return !shuffle?.text.includes('RoundRobinPartitioning');
}

/** AQE itself makes unequal tasks, within the sizes that it aims at. */
function isReadersDoing(query: QueryFacts, { shuffle, task: { flow } }: HotKey): boolean {
  const { settings } = query;
  const reader = (shuffle && readerOf(shuffle)?.text) ?? '';
  // A local read follows the mappers and not the keys.
  if (reader.includes('local')) return true;
  const isAbout = (target: number): boolean => flow.heaviest.bytes <= 1.5 * target;
  if (reader.includes('skewed')) return isAbout(settings.get(ADVISORY_SIZE));
  // Coalescing can leave one full task beside a small remainder.
  const wanted = wantedPartitions(settings, defaultParallelism(query));
  return reader.includes('coalesced') && isAbout(coalesceTarget(settings, flow.bytes, wanted));
}

/** For each shuffle that takes a hot key's rows again by the same column, the first such key. */
function originsOf(hotKeys: readonly HotKey[]): Map<PlanNode | undefined, HotKey> {
  const columnsOf = (shuffle: PlanNode): string[] => shuffleOf(shuffle).keys.flatMap(columnsIn);
  const origins = new Map<PlanNode | undefined, HotKey>();
  for (const hot of hotKeys) {
    if (!hot.shuffle) continue;
    const columns = columnsOf(hot.shuffle);
    for (const later of ancestorsOf(hot.shuffle).filter(isShuffle))
      if (!origins.has(later) && columnsOf(later).some((column) => columns.includes(column)))
        origins.set(later, hot);
  }
  return origins;
}

function diagnose(query: QueryFacts, hot: HotKey, trail: readonly HotKey[]): Diagnosis {
  const { task, shuffle, consumer, join } = hot;
  const decline = join && shuffle && declineOver(query, 'skewJoin', [shuffle]);
  const obstacles = obstaclesTo(query, hot, decline?.cause);
  const [cause] = obstacles;
  const reason = decline && decline.cause === cause ? reasonSentence(decline) : undefined;
  const why = [(cause ?? !reason) && explain(query, hot, cause), reason].filter(Boolean).join(' ');
  const isPiece = obstacles.includes('few-mappers') || obstacles.includes('single-mapper');
  const counted = shuffle && keyBehind(query, task, shuffle, isPiece);
  const share = counted ? `, with ${formatShare(counted.share)} of the shuffle's rows,` : '';
  const place = placeOf(query, task.stage, consumer ?? shuffle, shuffle ? shuffleOf(shuffle).keys : []);
  const later = trail.filter((other) => other !== hot).map((other) => other.task.stage.id);
  const key = place.keys.length > 0 ? `A hot value of ${place.keys.join(', ')}` : 'A hot key';
  const side = join ? ` on the ${join.hotSide} side of the join` : '';
  return {
    cause: cause ?? 'unknown',
    stage: task.stage.id,
    alsoIn: later,
    summary:
      `${key}${side}${share} made one task of stage ${task.stage.id} read ${formatBytes(task.flow.heaviest.bytes)}, ` +
      `${formatRatio(task.bytesRatio)} the median. ${why}` +
      (later.length > 0 ? ` The same key weighs on stage ${listOf(later)}.` : ''),
    place,
    // The key is hot in one side's tables, whatever they are joined with.
    ...(shuffle && { identity: [...place.keys, ...tablesUnder(shuffle).sort()] }),
    impact: skewImpact(trail.map((each) => each.task)),
    evidence: {
      ...heavyTaskEvidence(task),
      ...(counted && {
        hotKey: quotedKey('Hot key', counted.key),
        hotKeyRecords: measured('Records with that key', counted.rows, 'count'),
        hotKeyBytes: measured('Their size, uncompressed', counted.bytes, 'bytes'),
        hotKeyShare: measured("Their share of the shuffle's rows", counted.share, 'share'),
      }),
      ...(join && {
        hotSideBytes: measured(`Of it from the ${join.hotSide} side`, hot.bytes, 'bytes'),
        thresholdBytes: configured('Skew threshold', query.settings.get(SKEW_THRESHOLD), 'bytes'),
      }),
    },
    histogram: task.flow.histogram,
    remedy: hotKeyRemedy(query, hot, obstacles),
  };
}

function explain(query: QueryFacts, { join, consumer, shuffle, bytes }: HotKey, cause?: Obstacle): string {
  const { settings } = query;
  switch (cause) {
    case 'not-a-join':
      return `AQE splits hot keys only for joins, and this one feeds ${consumer ? `the ${labelOf(consumer)}` : 'no join'}.`;
    case 'join-type':
      return join?.strategy === 'BroadcastHashJoin'
        ? 'AQE does not split the streamed side of a broadcast join.'
        : `AQE cannot split that side of a ${join?.type ?? ''} join.`;
    case 'plan-shape':
      return 'AQE splits a join only when both sides come straight from shuffles of its own, and here one does not.';
    case 'aqe-disabled':
      return isMicroBatch(query)
        ? 'AQE does not run on this streaming query.'
        : 'Adaptive execution (AQE), which would split it, is off.';
    case 'skew-join-disabled':
      return "AQE's splitting of skewed joins is switched off.";
    case 'hidden-by-map-status':
      return `AQE did not see it: above ${formatCount(settings.get(HIGHLY_COMPRESSED_ABOVE))} partitions, mappers report only an average size.`;
    case 'below-threshold':
      return bytes <= settings.get(SKEW_THRESHOLD)
        ? `AQE splits only partitions above ${formatBytes(settings.get(SKEW_THRESHOLD))}.`
        : `AQE splits only partitions above ${formatRatio(settings.get(SKEW_FACTOR))} the median partition.`;
    case 'single-mapper':
      return 'One map task wrote nearly all of it, and AQE can cut only between map tasks.';
    case 'few-mappers':
      return 'AQE did split it, but can cut only between map tasks, and too few of them wrote it.';
    case 'extra-shuffle':
      return 'AQE declined to split it, as the next step needs the key together and would have to shuffle again.';
    case undefined:
      return shuffle
        ? 'The log does not show why AQE left it whole.'
        : 'AQE does not reach work outside SQL.';
  }
}
