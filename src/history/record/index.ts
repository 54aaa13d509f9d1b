import type { RunEvents, RunRef } from '../../model/run.js';
import { EVENT } from '../../spark/events/event-names.js';
import { APPLICATION_SCOPE, markStale, type StoredRun } from '../scope.js';
import type { Store } from '../store.js';
import * as application from './application.js';
import * as evidence from './evidence.js';
import * as executors from './executors.js';
import * as jobs from './jobs.js';
import { parcelOf, type OtherEvent, type Parcel } from './parcel.js';
import * as queries from './queries.js';
import * as stages from './stages.js';
import * as streams from './streams.js';
import { recordTasks } from './tasks.js';

/** Stores events, inside the caller's transaction. Storing one again changes nothing. */
export function recordEvents(store: Store, { events, ...ref }: Omit<RunEvents, 'backfill'>): StoredRun {
  const rows = rowsOfRun(store, ref);
  recordParcel(rows, parcelOf(events));
  return rows;
}

export function recordParcel(rows: StoredRun, { tasks, peaks, others }: Parcel): void {
  for (const event of others) record(rows, event);
  for (const ofStage of tasks) recordTasks(rows, ofStage);
  for (const [executorId, ofExecutor] of peaks) executors.recordPeaks(rows, executorId, ofExecutor);
  if (tasks.length + others.length > 0) markStale(rows, APPLICATION_SCOPE);
}

export function rowsOfRun(store: Store, { runId, appId }: RunRef): StoredRun {
  const known = store.get<{ run: number }>('SELECT run FROM sw_runs WHERE run_id = ?', runId);
  if (known) return { store, run: known.run };
  store.run(
    'INSERT INTO sw_runs (run_id, app_id, name, job) VALUES (?, ?, ?, ?)',
    runId,
    appId,
    appId,
    appId,
  );
  return rowsOfRun(store, { runId, appId });
}

/* eslint-disable @typescript-eslint/no-confusing-void-expression -- one line for each kind of event */
function record(rows: StoredRun, event: OtherEvent): void {
  switch (event.Event) {
    case EVENT.logStart:
    case EVENT.databricksLogStart:
      return application.recordVersion(rows, event['Spark Version']);
    case EVENT.environmentUpdate:
      return application.recordEnvironment(rows, event);
    case EVENT.applicationStart:
      return application.recordStart(rows, event);
    case EVENT.applicationEnd:
      return application.recordEnd(rows, event);
    case EVENT.executorAdded:
      return executors.recordAdded(rows, event);
    case EVENT.executorRemoved:
      return executors.recordRemoved(rows, event);
    case EVENT.resourceProfileAdded:
      return executors.recordProfile(rows, event);
    case EVENT.stageExecutorMetrics:
      return executors.recordStageMetrics(rows, event);
    case EVENT.logRead:
      return application.recordLogRead(rows, event);
    case EVENT.jobStart:
      return jobs.recordStart(rows, event);
    case EVENT.jobEnd:
      return jobs.recordEnd(rows, event);
    case EVENT.stageSubmitted:
      return stages.recordSubmitted(rows, event);
    case EVENT.stageCompleted:
      return stages.recordCompleted(rows, event);
    case EVENT.queryStart:
      return queries.recordStart(rows, event);
    case EVENT.planUpdate:
      return queries.recordPlan(rows, event);
    case EVENT.driverMetrics:
      return queries.recordDriverMetrics(rows, event);
    case EVENT.queryEnd:
      return queries.recordEnd(rows, event);
    case EVENT.streamStart:
      return streams.recordStart(rows, event);
    case EVENT.streamProgress:
      return streams.recordProgress(rows, event);
    case EVENT.streamEnd:
      return streams.recordEnd(rows, event);
    case EVENT.largestRows:
      return evidence.recordLargestRows(rows, event);
    case EVENT.hotKeys:
      return evidence.recordHotKeys(rows, event);
    case EVENT.replan:
      return evidence.recordReplan(rows, event);
    case EVENT.ruleDeclined:
      return evidence.recordDecline(rows, event);
  }
}
