/** A job has one stage, and shares its id. */
import { EVENT, type ListenerEvent } from '../../spark/events/event-names.js';
import type { Properties } from '../../spark/settings/settings.js';
import { type Accumulators, metricName } from '../metrics.js';
import type { TaskReport } from '../worker.js';

export interface StageRun {
  readonly id: number;
  readonly name: string;
  readonly taskCount: number;
  readonly parentStageIds: readonly number[];
  readonly submitted: number;
  /** The sums over the tasks that have succeeded so far. */
  readonly totals: Accumulators;
  /** What those tasks reported, by task id. */
  readonly reports: Map<number, TaskReport>;
}

/** Spark writes the values of SQL metrics as strings. */
export function accumulable(id: number, value: number, update?: number): object {
  return {
    ID: id,
    Name: metricName(id),
    ...(update !== undefined && { Update: `${update}` }),
    Value: `${value}`,
    Internal: true,
    'Count Failed Values': true,
    Metadata: 'sql',
  };
}

function stageInfo(stage: StageRun, progress: object = {}): object {
  return {
    'Stage ID': stage.id,
    'Stage Attempt ID': 0,
    'Stage Name': stage.name,
    'Number of Tasks': stage.taskCount,
    'RDD Info': [],
    'Parent IDs': stage.parentStageIds,
    Details: '',
    ...progress,
    Accumulables: [...stage.totals].map(([id, value]) => accumulable(id, value)),
    'Resource Profile Id': 0,
    'Shuffle Push Enabled': false,
    'Shuffle Push Mergers Count': 0,
  };
}

export function jobStart(stage: StageRun, properties: Properties): ListenerEvent {
  return {
    Event: EVENT.jobStart,
    'Job ID': stage.id,
    'Submission Time': stage.submitted,
    'Stage Infos': [stageInfo(stage)],
    'Stage IDs': [stage.id],
    Properties: properties,
  };
}

export function stageSubmitted(stage: StageRun, properties: Properties): ListenerEvent {
  return {
    Event: EVENT.stageSubmitted,
    'Stage Info': stageInfo(stage, { 'Submission Time': stage.submitted }),
    Properties: properties,
  };
}

export function stageCompleted(stage: StageRun, failure: string | undefined): ListenerEvent {
  const times = { 'Submission Time': stage.submitted, 'Completion Time': Date.now() };
  return {
    Event: EVENT.stageCompleted,
    'Stage Info': stageInfo(stage, failure ? { ...times, 'Failure Reason': failure } : times),
  };
}

export function jobEnd(stage: StageRun, failure: string | undefined): ListenerEvent {
  return {
    Event: EVENT.jobEnd,
    'Job ID': stage.id,
    'Completion Time': Date.now(),
    'Job Result': failure
      ? { Result: 'JobFailed', Exception: { Message: failure, 'Stack Trace': [] } }
      : { Result: 'JobSucceeded' },
  };
}
