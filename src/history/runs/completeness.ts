import { plural } from '../../base/format.js';
import { firstHole, type Range } from '../../base/number-ranges.js';
import type { StoredRun } from '../scope.js';

interface RunState {
  started: number;
  ended: number;
  silent: number;
  received: string;
  readProblems: string;
  excluded: string | null;
  lostTasks: number;
  stagesWithLosses: number;
}

/** Notes what is known to be missing from a run, so that a lack of findings is never mistaken for health. */
export function assessCompleteness({ store, run }: StoredRun): void {
  const state = store.get<RunState & { gaps: string }>(
    `SELECT started_at IS NOT NULL AS started, ended_at IS NOT NULL AS ended, read_problems AS readProblems,
       json_extract(settings, '$."spark.eventLog.excludedPatterns"') AS excluded,
       state = 'silent' AS silent, received, gaps, losses.*
     FROM sw_runs JOIN sw_arrivals USING (run), (
       SELECT total(lost_tasks) AS lostTasks, count(*) AS stagesWithLosses
       FROM sw_stages INDEXED BY sw_stages_with_losses WHERE run = ? AND lost_tasks > 0) AS losses
     WHERE run = ?`,
    run,
    run,
  );
  if (!state) return;
  const gaps = JSON.stringify(gapsOf(state));
  if (gaps !== state.gaps) store.run('UPDATE sw_runs SET gaps = ? WHERE run = ?', gaps, run);
}

/** The next review that succeeds removes this gap, since it assesses the run again. */
export function noteFailedReview({ store, run }: StoredRun): void {
  assessCompleteness({ store, run });
  const gap = 'Analyzing the run failed, which is a bug in shufflewatch, so findings may be missing.';
  store.run("UPDATE sw_runs SET gaps = json_insert(gaps, '$[#]', ?) WHERE run = ?", gap, run);
}

function gapsOf(state: RunState): string[] {
  const { started, ended, silent, received, readProblems, excluded, lostTasks, stagesWithLosses } = state;
  const gaps = JSON.parse(readProblems) as string[];
  if (!started) gaps.push("The application's start is missing.");
  if (!ended && silent)
    gaps.push('The application went silent before its end, and was closed as incomplete.');
  else if (!ended)
    gaps.push("The application's end is missing: it is still running, it was killed, or its log is cut off.");
  const hole = firstHole(JSON.parse(received) as Range[]);
  if (hole !== undefined)
    gaps.push(
      `Events were lost on their way through Kafka, from number ${hole}. Ship the log to fill them in.`,
    );
  if (excluded) gaps.push('spark.eventLog.excludedPatterns kept some events out of the log.');
  if (lostTasks > 0) {
    gaps.push(
      `${plural(lostTasks, 'task')} of ${plural(stagesWithLosses, 'finished stage')} went unreported, or came without metrics. ` +
        'If Spark dropped the events, raise spark.scheduler.listenerbus.eventqueue.capacity.',
    );
  }
  return gaps;
}
