import { plural } from '../model/format.js';
import type { RunRows } from './scope.js';

interface Signs {
  started: number;
  ended: number;
  readProblems: string;
  excluded: string | null;
  lostTasks: number;
  stagesWithLosses: number;
}

/** Notes what is known to be missing from a run, so that silence is never taken for health. */
export function assessCompleteness({ store, run }: RunRows): void {
  const signs = store.get<Signs>(
    `SELECT started_at IS NOT NULL AS started, ended_at IS NOT NULL AS ended, read_problems AS readProblems,
       json_extract(settings, '$."spark.eventLog.excludedPatterns"') AS excluded, losses.*
     FROM sw_runs, (
       SELECT total(lost_tasks) AS lostTasks, count(*) AS stagesWithLosses
       FROM sw_stages INDEXED BY sw_stages_with_losses WHERE run = ? AND lost_tasks > 0) AS losses
     WHERE run = ?`,
    run,
    run,
  );
  if (signs) store.run('UPDATE sw_runs SET gaps = ? WHERE run = ?', JSON.stringify(gapsOf(signs)), run);
}

function gapsOf({ started, ended, readProblems, excluded, lostTasks, stagesWithLosses }: Signs): string[] {
  const gaps = JSON.parse(readProblems) as string[];
  if (!started) gaps.push("The application's start is missing.");
  if (!ended)
    gaps.push("The application's end is missing: it is still running, it was killed, or its log is cut off.");
  if (excluded) gaps.push('spark.eventLog.excludedPatterns kept some events out of the log.');
  if (lostTasks > 0) {
    gaps.push(
      `${plural(lostTasks, 'task')} of ${plural(stagesWithLosses, 'finished stage')} went unreported. ` +
        'If Spark dropped the events, raise spark.scheduler.listenerbus.eventqueue.capacity.',
    );
  }
  return gaps;
}
