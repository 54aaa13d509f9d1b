import { readLog } from '../listener/log/read.js';
import type { RunRef, RunSummary } from '../model/run.js';
import type { UserError } from '../model/user-error.js';
import { forEachLog } from './each-log.js';
import { batchesOf, type Pipeline } from './pipeline.js';

export interface LogOptions {
  /** Without it the events are a backfill, of which nobody is told. */
  readonly notify: boolean;
  readonly onUnreadable: (error: UserError) => void;
}

/** One summary for each run, even where several logs hold the same one. */
export async function analyzeLogs(
  pipeline: Pipeline,
  paths: readonly string[],
  { notify, onUnreadable }: LogOptions,
): Promise<RunSummary[]> {
  const runs = new Map<string, RunRef>();
  await forEachLog(
    paths,
    async (log) => {
      let run: RunRef | undefined;
      for await (const envelopes of readLog(log, { knownOnly: true })) {
        run ??= envelopes[0] && { runId: envelopes[0].runId, appId: envelopes[0].appId };
        pipeline.record(batchesOf(envelopes, !notify));
      }
      if (!run) return;
      // Each query is analyzed once, with all that the log knows of it.
      pipeline.ingest([{ ...run, events: [], backfill: !notify }]);
      runs.set(run.runId, run);
    },
    onUnreadable,
  );
  return [...runs.values()].map((run) => pipeline.summaryOf(run));
}
