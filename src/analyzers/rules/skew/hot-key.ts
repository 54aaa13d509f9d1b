/** What consumes a hot key, and what kept AQE from splitting it? */
import type { QueryFacts } from '../../../model/facts.js';
import { maxBy } from '../../../base/statistics.js';
import {
  ACCURATE_BLOCK_SKEW_FACTOR,
  ACCURATE_BLOCK_THRESHOLD,
  FORCE_SKEW_JOIN,
  HIGHLY_COMPRESSED_ABOVE,
  SKEW_FACTOR,
  SKEW_JOIN_ENABLED,
  SKEW_THRESHOLD,
} from '../../../spark/settings/conf.js';
import type { SkewCause } from '../../../spark/events/engine-evidence.js';
import { canSplit, joinOf, type EquiJoin, type Side } from '../../../spark/plan/joins.js';
import { aggregationOf, isAggregate, isShuffle, isWindow, shuffleOf } from '../../../spark/plan/nodes.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { aqeIsDisabled, isMicroBatch } from '../../query/aqe-state.js';
import { heaviestReadFrom, type HeavyTask } from './heavy-task.js';
import { consumersOf, directShuffle, inputsOf, readerOf, stageWriting } from '../../query/stage-graph.js';

export interface HotKey {
  readonly task: HeavyTask;
  /** Unknown outside SQL. */
  readonly shuffle: PlanNode | undefined;
  /** The first operator that needs the key's rows together. */
  readonly consumer: PlanNode | undefined;
  readonly join: HotJoin | undefined;
  /** What the heavy task read from that shuffle alone, which is what AQE judges. */
  readonly bytes: number;
  readonly otherPartitionBytes: number;
  readonly mappers: number;
}

export interface HotJoin extends EquiJoin {
  readonly node: PlanNode;
  readonly hotSide: Side;
}

/** In the order in which to name them: what no setting gets past comes first. */
export type Obstacle =
  | 'not-a-join'
  | 'join-type'
  | 'plan-shape'
  | 'aqe-disabled'
  | 'skew-join-disabled'
  | 'hidden-by-map-status'
  | 'below-threshold'
  | 'single-mapper'
  | 'few-mappers'
  | 'extra-shuffle';

/** AQE cuts between mappers, so a mapper that wrote this much of the partition leaves a piece that is still heavy. */
const ONE_MAPPERS_SHARE = 0.7;

export function hotKeyOf(query: QueryFacts, task: HeavyTask): HotKey {
  const { stage, flow } = task;
  const written = (input: PlanNode): number => query.metric(input, 'shuffle bytes written') ?? 0;
  const shuffle = task.input ?? maxBy(inputsOf(stage), written);
  const path = shuffle ? [shuffle, ...consumersOf(stage, shuffle)] : [];
  const consumer = path.find(needsKeysTogether) ?? path.find((node) => joinOf(node));
  const join = consumer && joinOf(consumer);
  const bytes = (shuffle && heaviestReadFrom(stage, shuffle).bytes) || flow.heaviest.bytes;
  const total = (shuffle && written(shuffle)) || flow.bytes;
  const partitions = shuffle ? shuffleOf(shuffle).partitions : stage.profile.tasks;
  return {
    task,
    shuffle,
    consumer,
    join: join && {
      ...join,
      node: consumer,
      hotSide: path.some((node) => node === consumer.children[0]) ? 'left' : 'right',
    },
    bytes,
    otherPartitionBytes: Math.max(0, total - bytes) / Math.max(partitions - 1, 1),
    mappers: (shuffle && stageWriting(query, shuffle)?.profile.flows.shuffleWrite?.tasks) ?? Infinity,
  };
}

/**
 * All of them, because a fix that lifts only the first changes nothing.
 * @param reported The one at which the bundled engine stopped. It overrules what sizes only suggest.
 */
export function obstaclesTo(query: QueryFacts, hot: HotKey, reported?: SkewCause): Obstacle[] {
  const { settings } = query;
  const { join, shuffle, bytes } = hot;
  if (!shuffle) return [];
  const oneMapper = fromOneMapper(query, shuffle, bytes);
  const splitAbove = Math.max(
    settings.get(SKEW_THRESHOLD),
    settings.get(SKEW_FACTOR) * hot.otherPartitionBytes,
  );
  // A join's partition under the threshold stays whole beside a split one, and then has a block from each mapper.
  const isPiece =
    readerOf(shuffle)?.text.includes('skewed') &&
    (!join || oneMapper || bytes > splitAbove || heaviestReadFrom(hot.task.stage, shuffle).blocks === 1);
  if (isPiece) return [oneMapper ? 'single-mapper' : 'few-mappers'];
  if (!join) return [oneMapper && isRebalance(shuffle) && !hot.consumer ? 'single-mapper' : 'not-a-join'];

  const wasLargeEnough = reported === 'single-mapper' || reported === 'extra-shuffle';
  const holds: Record<Exclude<Obstacle, 'not-a-join' | 'few-mappers'>, boolean> = {
    'join-type': join.strategy === 'BroadcastHashJoin' || !canSplit(join.type, join.hotSide),
    'plan-shape': !join.node.children.every(isCuttable),
    'aqe-disabled': aqeIsDisabled(query) || isMicroBatch(query),
    'skew-join-disabled': !settings.get(SKEW_JOIN_ENABLED),
    'hidden-by-map-status':
      !wasLargeEnough &&
      shuffleOf(shuffle).partitions > settings.get(HIGHLY_COMPRESSED_ABOVE) &&
      settings.get(ACCURATE_BLOCK_SKEW_FACTOR) <= 0 &&
      bytes / (oneMapper ? 1 : hot.mappers) < settings.get(ACCURATE_BLOCK_THRESHOLD),
    'below-threshold': !wasLargeEnough && bytes <= splitAbove,
    'single-mapper': oneMapper,
    'extra-shuffle':
      !settings.get(FORCE_SKEW_JOIN) && consumersOf(hot.task.stage, join.node).some(needsKeysTogether),
  };
  return (Object.keys(holds) as (keyof typeof holds)[]).filter(
    (obstacle) => holds[obstacle] || obstacle === reported,
  );
}

export function isRebalance(shuffle: PlanNode): boolean {
  return shuffleOf(shuffle).origin?.startsWith('REBALANCE') ?? false;
}

/** A partial aggregate works on any rows, and is known by the shuffle right above it. */
function needsKeysTogether(node: PlanNode): boolean {
  if (isAggregate(node)) return aggregationOf(node).keys.length > 0 && !isPartial(node);
  const strategy = joinOf(node)?.strategy;
  return strategy ? strategy !== 'BroadcastHashJoin' : isWindow(node) || /(Co|Map)Group/.test(node.name);
}

function isPartial(aggregate: PlanNode): boolean {
  const { functions } = aggregationOf(aggregate);
  return functions.length > 0
    ? functions.every((call) => call.startsWith('partial_'))
    : aggregate.parent !== undefined && isShuffle(aggregate.parent) && !directShuffle(aggregate.children[0]);
}

/** AQE re-cuts only shuffles that it added itself, and only right under the join. */
function isCuttable(side: PlanNode): boolean {
  const shuffle = directShuffle(side);
  return (
    shuffle !== undefined && (shuffleOf(shuffle).origin ?? 'ENSURE_REQUIREMENTS') === 'ENSURE_REQUIREMENTS'
  );
}

/** Mappers do not report their blocks, but one that wrote the hot rows stands out by just their size. */
function fromOneMapper(query: QueryFacts, shuffle: PlanNode, hotBytes: number): boolean {
  const write = stageWriting(query, shuffle)?.profile.flows.shuffleWrite;
  if (!write) return false;
  const excess = write.heaviest.bytes - write.typical.bytes;
  return write.tasks === 1 || excess >= ONE_MAPPERS_SHARE * hotBytes;
}
