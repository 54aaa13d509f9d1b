/** Closing the runs that have gone silent. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { closeQuietRuns } from '../../history/stream/arrivals.js';
import { cutoffFor, trusted } from '../../history/retention/own-time.js';
import type { Partition } from '../../history/stream/stream-position.js';
import { MINUTE_MS } from '../../base/time-spans.js';
import type { Pipeline } from '../pipeline.js';
import type { ServiceLog } from '../service-log.js';
import { reviewContained } from './contained-review.js';

const RUNS_PER_TRANSACTION = 50;

export interface Reading {
  /** When all of the partition had been read, by `performance.now()`. */
  readonly caughtUpAt: number;
  /** For a command that does not stay to see the silence for itself. */
  readonly trustClock?: boolean;
}

/** Only what has been read can show a silence, so it is measured up to `caughtUpAt` and not up to now. */
export async function closeSilentRuns(
  pipeline: Pipeline,
  place: Partition,
  { caughtUpAt, trustClock }: Reading,
  log: ServiceLog,
): Promise<void> {
  const { store, config } = pipeline;
  for (;;) {
    const closed = await store.commit(() => {
      const age = performance.now() - caughtUpAt + config.service.silentAfterMinutes * MINUTE_MS;
      const since = cutoffFor(trustClock ? trusted(store.ownTime) : store.ownTime, age);
      const runs = closeQuietRuns(store, place, since, RUNS_PER_TRANSACTION);
      for (const run of runs)
        reviewContained(store, run, log, () => {
          pipeline.review(run);
        });
      return runs;
    });
    if (closed.length === 0) return;
    for (const { runId, appId } of closed)
      log.warn(`${appId} has gone silent, and is closed as incomplete.`, { runId, appId });
    await nextTurn();
  }
}
