import { jobOf, NAMING_SETTINGS, ownerOf, type Application } from '../../model/job-identity.js';
import type { EventOf } from '../../spark/events/events.js';
import type { Properties } from '../../spark/settings/settings.js';
import { changeCores } from '../facts/cores.js';
import type { StoredRun } from '../scope.js';

export function recordVersion({ store, run }: StoredRun, version: string): void {
  store.run('UPDATE sw_runs SET spark_version = ? WHERE run = ?', version, run);
}

export function recordEnvironment(rows: StoredRun, event: EventOf<'environmentUpdate'>): void {
  const properties = event['Spark Properties'] ?? {};
  rows.store.run(
    'UPDATE sw_runs SET settings = ?, name = iif(started_at IS NULL, coalesce(?, name), name) WHERE run = ?',
    JSON.stringify(properties),
    properties['spark.app.name'],
    rows.run,
  );
  identifyJob(rows);
}

export function recordStart(rows: StoredRun, event: EventOf<'applicationStart'>): void {
  rows.store.run(
    'UPDATE sw_runs SET name = coalesce(?, name), attempt = ?, user = ?, started_at = ? WHERE run = ?',
    event['App Name'],
    event['App Attempt ID'],
    event.User,
    event.Timestamp,
    rows.run,
  );
  identifyJob(rows);
}

/** Databricks tells whose work it is only in the properties of jobs. Of each setting, the first value stands. */
export function recordNaming(rows: StoredRun, properties: Properties): void {
  const naming = NAMING_SETTINGS.filter((key) => properties[key]).map((key) => [key, properties[key]]);
  if (naming.length === 0) return;
  rows.store.run(
    'UPDATE sw_runs SET naming = json_patch(?, naming) WHERE run = ?',
    JSON.stringify(Object.fromEntries(naming)),
    rows.run,
  );
  identifyJob(rows);
}

function identifyJob({ store, run }: StoredRun): void {
  const row = store.get<Omit<Application, 'properties'> & { job: string; settings: string }>(
    'SELECT app_id AS id, name, user, job, json_patch(naming, settings) AS settings FROM sw_runs WHERE run = ?',
    run,
  );
  if (!row) return;
  const application = { ...row, properties: JSON.parse(row.settings) as Properties };
  const job = jobOf(application);
  store.run('UPDATE sw_runs SET job = ?, owner = ? WHERE run = ?', job, ownerOf(application), run);
  // Thresholds and fingerprints depend on the job, so what was judged under another name is judged again.
  if (job !== row.job) store.run('UPDATE sw_scopes SET stale = 1 WHERE run = ?', run);
}

export function recordEnd({ store, run }: StoredRun, event: EventOf<'applicationEnd'>): void {
  store.run('UPDATE sw_runs SET ended_at = ? WHERE run = ?', event.Timestamp, run);
}

export function recordExecutorAdded(rows: StoredRun, event: EventOf<'executorAdded'>): void {
  const cores = event['Executor Info']['Total Cores'];
  const added = rows.store.run(
    'INSERT OR IGNORE INTO sw_executors (run, executor_id, cores, added_at) VALUES (?, ?, ?, ?)',
    rows.run,
    event['Executor ID'],
    cores,
    event.Timestamp,
  );
  if (added > 0) changeCores(rows, event.Timestamp, cores);
}

export function recordExecutorRemoved(rows: StoredRun, event: EventOf<'executorRemoved'>): void {
  const removed = rows.store.get<{ cores: number }>(
    'UPDATE sw_executors SET removed_at = ? WHERE run = ? AND executor_id = ? AND removed_at IS NULL RETURNING cores',
    event.Timestamp,
    rows.run,
    event['Executor ID'],
  );
  if (removed) changeCores(rows, event.Timestamp, -removed.cores);
}

/** The fullest read speaks for the run, so reading the whole log clears what a cut copy lacked. */
export function recordLogRead({ store, run }: StoredRun, { events, problems }: EventOf<'logRead'>): void {
  store.run(
    `UPDATE sw_runs SET read_events = ?, read_problems = ?
     WHERE run = ? AND (?, json_array_length(read_problems)) > (read_events, ?)`,
    events,
    JSON.stringify(problems),
    run,
    events,
    problems.length,
  );
}
