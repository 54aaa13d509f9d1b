import { UserError } from '../../base/user-error.js';
import type { StoredRun } from '../../history/scope.js';
import type { Store } from '../../history/store.js';

/** Finds the run that a user means by a run id, or by an application id that has only one run. */
export function locateRun(store: Store, reference: string): StoredRun {
  const matches = store.all<{ run: number; runId: string }>(
    'SELECT run, run_id AS runId FROM sw_runs WHERE run_id = ? OR app_id = ? ORDER BY started_at',
    reference,
    reference,
  );
  const [match, another] = matches;
  if (!match)
    throw new UserError(`The history has no run or application ${reference}. "history" lists the runs.`);
  if (another) {
    const runIds = matches.map(({ runId }) => runId).join(', ');
    throw new UserError(`${reference} has several runs. Name one: ${runIds}.`);
  }
  return { store, run: match.run };
}
