/** The arithmetic by which AQE merges small shuffle partitions. The engine and the advice both use it. */
import { ADVISORY_SIZE, MIN_PARTITION_NUM, MIN_PARTITION_SIZE, PARALLELISM_FIRST } from '../settings/conf.js';
import type { Settings } from '../settings/settings.js';

/** The reducers from `start` up to but excluding `end`, read by one task. */
export interface ReducerRange {
  readonly start: number;
  readonly end: number;
}

/** The fewest tasks that coalescing aims to leave. */
export function wantedPartitions(settings: Settings, defaultParallelism: number): number {
  return settings.get(MIN_PARTITION_NUM) ?? (settings.get(PARALLELISM_FIRST) ? defaultParallelism : 1);
}

/** The size that coalescing really aims at. The advisory size is only its upper limit. */
export function coalesceTarget(settings: Settings, totalBytes: number, wanted: number): number {
  const evenShare = Math.ceil(totalBytes / wanted);
  return Math.max(settings.get(MIN_PARTITION_SIZE), Math.min(settings.get(ADVISORY_SIZE), evenShare));
}

/**
 * Packs neighbouring reducers into ranges of up to `target` bytes. A range under `minSize` joins a
 * neighbour even if that overshoots the target. Ranges without any data are dropped.
 *
 * With target 100 and minSize 20, sizes [60, 30, 50, 95, 10] give [0, 2), [2, 3) and [3, 5).
 */
export function coalesceReducers(sizes: readonly number[], target: number, minSize: number): ReducerRange[] {
  const closed: { start: number; end: number; bytes: number }[] = [];
  let open = { start: 0, end: 0, bytes: 0 };

  const close = (into: (typeof closed)[number] | undefined): void => {
    if (into) Object.assign(into, { end: open.end, bytes: into.bytes + open.bytes });
    else if (open.bytes > 0) closed.push(open);
    open = { start: open.end, end: open.end, bytes: 0 };
  };

  for (const size of sizes) {
    if (open.end > open.start && open.bytes + size > target) {
      const previous = closed.at(-1);
      if (open.bytes >= minSize) close(undefined);
      else if (previous && previous.bytes < size) close(previous);
    }
    open.end += 1;
    open.bytes += size;
  }
  close(open.bytes < minSize ? closed.at(-1) : undefined);

  return closed.length > 0
    ? closed.map(({ start, end }) => ({ start, end }))
    : [{ start: 0, end: sizes.length }];
}
