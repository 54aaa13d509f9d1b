import { noteWholeLog } from '../history/arrivals.js';
import { fetchedRun, markAllStale, noteFetched } from '../history/log-progress.js';
import { rowsOfRun } from '../history/record/index.js';
import type { EventLog } from '../listener/log/find.js';
import { identityOf } from '../listener/log/layouts.js';
import { closesWholeLog } from '../listener/log/log-parser.js';
import { stateOf } from '../listener/log/log-state.js';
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
      const run = await (log.storage.isRemote ? recordIfNew : record)(pipeline, log, !notify);
      if (!run) return;
      // Each query is analyzed once, with all that the log knows of it.
      pipeline.ingest([{ ...run, events: [], backfill: !notify }]);
      runs.set(run.runId, run);
    },
    onUnreadable,
  );
  return [...runs.values()].map((run) => pipeline.summaryOf(run));
}

async function record(pipeline: Pipeline, log: EventLog, backfill: boolean): Promise<RunRef | undefined> {
  let run: RunRef | undefined;
  for await (const envelopes of readLog(log, { knownOnly: true })) {
    run ??= envelopes[0] && { runId: envelopes[0].runId, appId: envelopes[0].appId };
    pipeline.record(batchesOf(envelopes, backfill));
    if (run && envelopes.some(closesWholeLog)) noteWholeLog(rowsOfRun(pipeline.store, run));
  }
  return run;
}

/** A log that has not changed since it was stored is judged again from the history. */
async function recordIfNew(
  pipeline: Pipeline,
  log: EventLog,
  backfill: boolean,
): Promise<RunRef | undefined> {
  const { store } = pipeline;
  const copy = { log: identityOf(log), version: (await stateOf(log)).version };
  const known = fetchedRun(store, copy);
  if (known) {
    markAllStale(rowsOfRun(store, known));
    return known;
  }
  const run = await record(pipeline, log, backfill);
  if (run) noteFetched(rowsOfRun(store, run), copy);
  return run;
}
