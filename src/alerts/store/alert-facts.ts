/** What routes and reports need to know of a run, beside its findings. */
import type { RunRef } from '../../model/run.js';
import { DAY_MS } from '../../base/time-spans.js';
import type { StoredRun } from '../../history/scope.js';

export interface RunFacts extends RunRef {
  readonly run: number;
  readonly attempt: string | null;
  readonly job: string;
  readonly owner: string | null;
  readonly user: string | null;
  readonly queue: string | null;
  readonly local: boolean;
  readonly complete: boolean;
  readonly startedAt: number;
}

/**
 * Tells whether the run's findings, its completeness or the caller's `circumstances` differ from the last
 * time this said yes. It reads no finding, and with `judged` false it is one look-up until the run is complete.
 */
export function takeChange({ store, run }: StoredRun, judged: boolean, circumstances: string): boolean {
  const state = store.get<{ was: string | null; now: string }>(
    `SELECT decided_from AS was,
       json_array((SELECT total(revision) FROM sw_problems WHERE run = r.run), gaps = '[]', owner, ?) AS now
     FROM sw_runs r WHERE run = ? AND (? OR gaps = '[]')`,
    circumstances,
    run,
    Number(judged),
  );
  if (!state || state.was === state.now) return false;
  store.run('UPDATE sw_runs SET decided_from = ? WHERE run = ?', state.now, run);
  return true;
}

export function readRunFacts({ store, run }: StoredRun): RunFacts {
  type Row = Omit<RunFacts, 'local' | 'complete'> & { master: string | null; complete: number };
  const row = store.get<Row>(
    `SELECT run, run_id AS runId, app_id AS appId, attempt, job, owner, user, coalesce(started_at, 0) AS startedAt,
       CAST(settings ->> '$."spark.yarn.queue"' AS TEXT) AS queue, CAST(settings ->> '$."spark.master"' AS TEXT) AS master,
       gaps = '[]' AS complete
     FROM sw_runs WHERE run = ?`,
    run,
  );
  if (!row) throw new Error(`Run ${run} is not in the history`);
  return { ...row, local: (row.master ?? row.appId).startsWith('local'), complete: row.complete === 1 };
}

/** The core time that a problem had at stake in this run, and in the job's runs of the day before it. */
export function dailyCoreMs({ store }: StoredRun, { job, startedAt }: RunFacts, fingerprint: string): number {
  const cost = store.get<{ coreMs: number }>(
    `SELECT total(core_ms_at_stake) AS coreMs FROM sw_runs CROSS JOIN sw_problems USING (run)
     WHERE job = ? AND started_at > ? AND started_at <= ? AND fingerprint = ?`,
    ...[job, startedAt - DAY_MS, startedAt, fingerprint],
  );
  return cost?.coreMs ?? 0;
}

/** Both can hold SQL literals and values from the data. */
export function queryTextOf(
  { store, run }: StoredRun,
  query: number | null,
): { description: string | null; error: string | null } | undefined {
  return store.get('SELECT description, error FROM sw_queries WHERE run = ? AND query_id = ?', run, query);
}
