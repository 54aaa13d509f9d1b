import { groupBy } from '../../base/statistics.js';
import { talliesOf } from '../../history/runs/problems.js';
import { isFailure } from '../../model/findings/cost.js';
import { isoTime } from '../iso-time.js';
import type { FailedRun, FailingJob } from '../schemas/pages/overview.js';
import { HELD, inMoney, WITH_LEDGERS, WITH_RATES, type Selection } from './selection.js';

const MOST_FAILING_JOBS = 3;

interface Failure {
  readonly run: number;
  readonly job: string;
}

/** Newest first. */
export function listFailures({ store, runs, parameters }: Selection): Failure[] {
  return store.many(
    `SELECT run, job FROM sw_runs r INDEXED BY sw_runs_by_owner WHERE has_failed AND ${runs}
     ORDER BY started_at DESC, run DESC`,
    parameters,
  );
}

/** One entry for each job, so that a job that fails every hour does not hide the others. */
export function readFailingJobs(
  selection: Selection,
  failures: readonly Failure[],
): { count: number; shown: FailingJob[] } {
  const jobs = [...groupBy(failures, ({ job }) => job).values()];
  return {
    count: jobs.length,
    shown: jobs
      .slice(0, MOST_FAILING_JOBS)
      .map((own) => ({ failedRuns: own.length, latest: readFailedRun(selection, own[0]) })),
  };
}

export function readFailedRun({ store, parameters }: Selection, { run }: Failure): FailedRun {
  const row = store.get<Omit<FailedRun, 'startedAt' | 'failure'> & { startedAt: number | null }>(
    `SELECT run_id AS runId, job, owner, started_at AS startedAt, ended_at - started_at AS durationMs,
       ${HELD} AS heldCoreMs, ${inMoney(HELD)} AS heldMoney
     FROM sw_runs r ${WITH_LEDGERS} ${WITH_RATES} WHERE r.run = @run`,
    { ...parameters, run },
  );
  if (!row) throw new Error(`Run ${run} is not in the history`);
  // What the run died of comes first. An earlier release did not mark it as fatal.
  const found = talliesOf({ store, run }).find((tally) => tally.fatal ?? isFailure(tally));
  return {
    ...row,
    startedAt: isoTime(row.startedAt),
    failure: found
      ? { fingerprint: found.fingerprint, rule: found.rule, cause: found.cause, summary: found.summary }
      : null,
  };
}
