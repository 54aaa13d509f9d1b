import { jobOf } from '../../model/job-identity.js';
import type { EventOf } from '../../spark/events.js';
import type { Properties } from '../../spark/settings.js';
import type { RunRows } from '../scope.js';

export function recordVersion({ store, run }: RunRows, version: string): void {
  store.run('UPDATE sw_runs SET spark_version = ? WHERE run = ?', version, run);
}

export function recordEnvironment(rows: RunRows, event: EventOf<'environmentUpdate'>): void {
  const properties = event['Spark Properties'] ?? {};
  rows.store.run(
    'UPDATE sw_runs SET settings = ?, name = iif(started_at IS NULL, coalesce(?, name), name) WHERE run = ?',
    JSON.stringify(properties),
    properties['spark.app.name'],
    rows.run,
  );
  identifyJob(rows);
}

export function recordStart(rows: RunRows, event: EventOf<'applicationStart'>): void {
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

function identifyJob({ store, run }: RunRows): void {
  const row = store.get<{ name: string; settings: string }>(
    'SELECT name, settings FROM sw_runs WHERE run = ?',
    run,
  );
  if (!row) return;
  store.run(
    'UPDATE sw_runs SET job = ? WHERE run = ?',
    jobOf(row.name, JSON.parse(row.settings) as Properties),
    run,
  );
}

export function recordEnd({ store, run }: RunRows, event: EventOf<'applicationEnd'>): void {
  store.run('UPDATE sw_runs SET ended_at = ? WHERE run = ?', event.Timestamp, run);
}

export function recordExecutorAdded({ store, run }: RunRows, event: EventOf<'executorAdded'>): void {
  store.run(
    'INSERT OR IGNORE INTO sw_executors (run, executor_id, cores, added_at) VALUES (?, ?, ?, ?)',
    run,
    event['Executor ID'],
    event['Executor Info']['Total Cores'],
    event.Timestamp,
  );
}

export function recordExecutorRemoved({ store, run }: RunRows, event: EventOf<'executorRemoved'>): void {
  store.run(
    'UPDATE sw_executors SET removed_at = ? WHERE run = ? AND executor_id = ?',
    event.Timestamp,
    run,
    event['Executor ID'],
  );
}

/** The fullest read speaks for the run, so reading the whole log clears what a cut copy lacked. */
export function recordLogRead({ store, run }: RunRows, { events, problems }: EventOf<'logRead'>): void {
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
