import { setImmediate as nextTurn } from 'node:timers/promises';
import { takeOutdatedRun } from '../history/facts/timings.js';
import type { Pipeline } from './pipeline.js';

/**
 * Logs come in any order, so a run can be judged before those that it is to be compared with. This judges it
 * again. It is a step of its own so that a backfill from newest to oldest repeats each run once, not thirty times.
 */
export async function judgeOutdatedRuns(
  pipeline: Pipeline,
  isNews: (runId: string) => boolean = () => false,
  signal?: AbortSignal,
): Promise<void> {
  const judgeNext = (): boolean => {
    const run = takeOutdatedRun(pipeline.store);
    if (run) pipeline.review({ ...run, backfill: !isNews(run.runId) });
    return run !== undefined;
  };
  while (!signal?.aborted && (await pipeline.store.commit(judgeNext))) await nextTurn();
}
