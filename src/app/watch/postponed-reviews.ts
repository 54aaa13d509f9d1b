import { setImmediate as nextTurn } from 'node:timers/promises';
import { postponedRuns } from '../../history/runs/review-pauses.js';
import { pause } from '../../base/pause.js';
import type { Pipeline } from '../pipeline.js';

const POLL_MS = 5000;

export async function keepReviewing(pipeline: Pipeline, topic: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await reviewPostponedRuns(pipeline, topic, pipeline.clock.now());
    await pause(POLL_MS, signal);
  }
}

/** Reviews the topic's large runs whose events stopped during a pause that is over by `time`. */
export async function reviewPostponedRuns(pipeline: Pipeline, topic: string, time: number): Promise<void> {
  const { store } = pipeline;
  for (const run of postponedRuns(store, topic, time)) {
    await store.commit(() => {
      pipeline.reviewPostponed(run, time);
    });
    await nextTurn();
  }
}
