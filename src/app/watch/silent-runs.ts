/** Closes the runs that have stopped sending events without an end. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MINUTE_MS } from '../../base/time-spans.js';
import { cutoffFor, trusted } from '../../history/retention/own-time.js';
import { closeQuietRuns } from '../../history/stream/arrivals.js';
import type { Partition } from '../../history/stream/stream-position.js';
import type { Pipeline } from '../pipeline.js';
import type { ServiceLog } from '../service-log.js';
import { reviewContained } from './contained-review.js';

const RUNS_PER_TRANSACTION = 50;

export interface ReadPosition {
  /** When the partition was last read to its end, by `performance.now()`. */
  readonly caughtUpAt: number;
  /** Count all the time that the clock says has passed. This is for `watch --once`, which cannot wait to confirm it. */
  readonly trustClock?: boolean;
}

/** Unread records may hold a run's next event, so its silence is measured up to `caughtUpAt` and not up to now. */
export async function closeSilentRuns(
  pipeline: Pipeline,
  place: Partition,
  { caughtUpAt, trustClock }: ReadPosition,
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
