/** How many partitions would suit? */
import type { QueryFacts } from '../../model/facts.js';
import { MIB } from '../../base/byte-size.js';
import { coalesceReducers, coalesceTarget, wantedPartitions } from '../../spark/aqe/coalesce.js';
import {
  ADVISORY_SIZE,
  DEFAULT_PARALLELISM,
  INITIAL_PARTITION_NUM,
  MIN_PARTITION_SIZE,
  SHUFFLE_PARTITIONS,
} from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import { perQuery } from '../query/per-query.js';
import type { Change } from './changes.js';

export const DEFAULT_ADVISORY_SIZE = 64 * MIB;

export function defaultParallelism(query: QueryFacts): number {
  return query.settings.get(DEFAULT_PARALLELISM) ?? query.cores;
}

/** The tasks that AQE would make, under `settings`, of a shuffle spread evenly over its partitions. */
export function tasksAfterCoalescing(
  query: QueryFacts,
  settings: Settings,
  bytes: number,
  partitions: number,
): number {
  const target = coalesceTarget(settings, bytes, wantedPartitions(settings, defaultParallelism(query)));
  const sizes = new Array<number>(partitions).fill(bytes / partitions);
  return coalesceReducers(sizes, target, settings.get(MIN_PARTITION_SIZE)).length;
}

/** A fixed count for these bytes: tasks of the advisory size, but a task for every core while each gets a megabyte. */
export function fixedPartitionCount(query: QueryFacts, bytes: number): number {
  const advisory = Math.max(query.settings.get(ADVISORY_SIZE), MIB);
  return Math.max(Math.ceil(bytes / advisory), Math.min(query.cores, Math.ceil(bytes / MIB)), 1);
}

/** One setting sizes every shuffle of a query, so it has to suit the largest. */
export const countForWholeQuery = perQuery((query) => {
  const largest = query.stages.reduce(
    (most, stage) => Math.max(most, stage.profile.flows.shuffleRead?.bytes ?? 0),
    0,
  );
  return Math.max(fixedPartitionCount(query, largest), query.cores);
});

/** Where `initialPartitionNum` is set it overrides the other, so the two move together. */
export function partitionCountChanges(settings: Settings, count: number): (Change | false)[] {
  return [
    [SHUFFLE_PARTITIONS, count],
    settings.isSet(INITIAL_PARTITION_NUM) && [INITIAL_PARTITION_NUM, count],
  ];
}
