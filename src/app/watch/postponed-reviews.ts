import { setImmediate as nextTurn } from 'node:timers/promises';
import { pause } from '../../base/pause.js';
import { postponedRuns } from '../../history/runs/review-pauses.js';
import type { Pipeline } from '../pipeline.js';
import type { ServiceLog } from '../service-log.js';
import { reviewContained } from './contained-review.js';

const POLL_MS = 5000;

export async function keepReviewing(
  pipeline: Pipeline,
  topic: string,
  log: ServiceLog,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await reviewPostponedRuns(pipeline, topic, pipeline.clock.now(), log);
    await pause(POLL_MS, signal);
  }
}

/** Reviews each large run of the topic whose last events arrived during a pause, once that pause is over at `time`. */
export async function reviewPostponedRuns(
  pipeline: Pipeline,
  topic: string,
  time: number,
  log: ServiceLog,
): Promise<void> {
  const { store } = pipeline;
  for (const run of postponedRuns(store, topic, time)) {
    await store.commit(() => {
      reviewContained(store, run, log, () => {
        pipeline.reviewPostponed(run, time);
      });
    });
    await nextTurn();
  }
}
