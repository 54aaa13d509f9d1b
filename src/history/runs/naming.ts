/** What a run's job is named from. */
import { longNameOf, type Application, type JobNames } from '../../model/job-identity.js';
import type { Properties } from '../../spark/settings/settings.js';
import type { StoredRun } from '../scope.js';

/** `job` is the name under which the run is stored. */
export function readNaming({ store, run }: StoredRun): Application & { readonly job: string } {
  const row = store.get<Omit<Application, 'properties'> & { job: string; settings: string }>(
    'SELECT app_id AS id, name, user, job, json_patch(naming, settings) AS settings FROM sw_runs WHERE run = ?',
    run,
  );
  if (!row) throw new Error(`Run ${run} is not in the history`);
  const { settings, ...naming } = row;
  return { ...naming, properties: JSON.parse(settings) as Properties };
}

export function readJobNames(stored: StoredRun): JobNames {
  const naming = readNaming(stored);
  return { job: naming.job, longName: longNameOf(naming) };
}
