import type { EventOf } from '../../spark/events/events.js';
import { markStale, queryOfProperties, scopeOfPlainJob, type StoredRun } from '../scope.js';
import { recordNaming } from './application.js';
import { errorText } from './error-text.js';
import { inheritJobError } from './queries.js';

export function recordStart(rows: StoredRun, event: EventOf<'jobStart'>): void {
  const { store, run } = rows;
  const jobId = event['Job ID'];
  const properties = event.Properties ?? {};
  const query = queryOfProperties(properties);
  // Spark 3.5 moved this label from the job's description to its tags.
  const broadcast = ['spark.job.tags', 'spark.job.description'].some((key) =>
    properties[key]?.includes('broadcast exchange (runId'),
  );

  recordNaming(rows, properties);
  store.run(
    'INSERT OR IGNORE INTO sw_jobs (run, job_id, scope, broadcast, started_at) VALUES (?, ?, ?, ?, ?)',
    run,
    jobId,
    query ?? scopeOfPlainJob(jobId),
    Number(broadcast),
    event['Submission Time'],
  );
  store.run(
    'INSERT OR IGNORE INTO sw_stage_jobs SELECT ?, value, ? FROM json_each(?)',
    run,
    jobId,
    JSON.stringify(event['Stage IDs']),
  );

  if (query === undefined) return;
  const settings = Object.entries(properties).filter(([key]) =>
    /^spark\.sql\.(?!execution\.(root\.)?id$)/.test(key),
  );
  store.run(
    'UPDATE sw_queries SET settings = ? WHERE run = ? AND query_id = ? AND settings IS NULL',
    JSON.stringify(Object.fromEntries(settings)),
    run,
    query,
  );
}

export function recordEnd(rows: StoredRun, event: EventOf<'jobEnd'>): void {
  const { Result: result, Exception: exception } = event['Job Result'];
  const job = rows.store.get<{ scope: number }>(
    'UPDATE sw_jobs SET ended_at = ?, error = ? WHERE run = ? AND job_id = ? RETURNING scope',
    event['Completion Time'],
    result === 'JobSucceeded' ? null : errorText(exception?.Message ?? result),
    rows.run,
    event['Job ID'],
  );
  if (!job) return;
  // A failed job's end can come after its query's.
  if (result !== 'JobSucceeded') inheritJobError(rows, job.scope);
  markStale(rows, job.scope);
}
