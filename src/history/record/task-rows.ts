/** Task ends in the form in which they are stored. This needs no database, so another thread can do it. */
import type { EventOf } from '../../spark/events/events.js';
import { withFetchSource } from '../../spark/events/failed-tasks.js';
import { errorText } from './error-text.js';

type TaskEnd = EventOf<'taskEnd'>;

const UNKNOWN_PARTITION = -1;

/** A value for each of the `COLUMNS` in tasks.ts. */
type TaskRow = (string | number | null | undefined)[];

/** What one batch of events adds to a stage attempt. */
export interface StageTasks {
  readonly stage: number;
  readonly attempt: number;
  readonly rows: TaskRow[];
  /** The ids of tasks that had succeeded, and whose output has been lost. */
  readonly resubmitted: number[];
  /** The task that read most from shuffles. */
  heaviest: { readonly bytes: number; readonly accumulators: Iterable<unknown> | undefined };
}

const NO_LOAD = { bytes: 0, accumulators: undefined };

export function tasksByStage(events: readonly TaskEnd[]): StageTasks[] {
  const stages = new Map<string, StageTasks>();
  for (const event of events) {
    const { 'Stage ID': stage, 'Stage Attempt ID': attempt } = event;
    const { Reason: reason } = event['Task End Reason'];
    const load = {
      bytes: reason === 'Success' ? (shuffleBytesRead(event) ?? 0) : 0,
      accumulators: event['Task Info'].Accumulables,
    };
    const key = `${stage}.${attempt}`;
    let tasks = stages.get(key);
    if (!tasks) stages.set(key, (tasks = { stage, attempt, rows: [], resubmitted: [], heaviest: NO_LOAD }));
    if (load.bytes > tasks.heaviest.bytes) tasks.heaviest = load;
    tasks.rows.push(rowOf(event));
    if (reason === 'Resubmitted') tasks.resubmitted.push(event['Task Info']['Task ID']);
  }
  return [...stages.values()];
}

function shuffleBytesRead(event: TaskEnd): number | undefined {
  const read = event['Task Metrics']?.['Shuffle Read Metrics'];
  const [local, remote] = [read?.['Local Bytes Read'], read?.['Remote Bytes Read']];
  return local === undefined && remote === undefined ? undefined : (local ?? 0) + (remote ?? 0);
}

const msOf = (nanoseconds: number | undefined): number | undefined =>
  nanoseconds && Math.round(nanoseconds / 1e6);

/** For a metric that Spark leaves at 0 when it does not measure it. */
const unlessZero = (value: number | undefined): number | undefined => (value === 0 ? undefined : value);

function errorOf({ 'Task End Reason': end }: TaskEnd): string | null {
  const parts = [end['Class Name'], end.Description, end['Loss Reason'], end['Kill Reason'], end.Message];
  const text = parts.filter(Boolean).join(': ');
  const source = end['Block Manager Address'];
  return errorText(source ? withFetchSource(text, { id: source['Executor ID'], host: source.Host }) : text);
}

function rowOf(event: TaskEnd): TaskRow {
  const { 'Task Info': info, 'Task Metrics': metrics, 'Task End Reason': end } = event;
  const succeeded = end.Reason === 'Success';
  // Spark sets some metrics only as a task succeeds.
  const setOnSuccess = (value: number | undefined): number | undefined =>
    succeeded ? value : unlessZero(value);
  const read = metrics?.['Shuffle Read Metrics'];
  const written = metrics?.['Shuffle Write Metrics'];
  // It is 0 for a result that was small enough to come with the task's end.
  const fetchBegan = info['Getting Result Time'];
  return [
    info['Task ID'],
    info.Index,
    info.Attempt,
    Number(info.Speculative),
    succeeded ? null : errorOf(event),
    info['Executor ID'],
    info.Host,
    info['Launch Time'],
    succeeded ? null : end.Reason,
    Math.max(0, info['Finish Time'] - info['Launch Time']),
    info['Partition ID'] === UNKNOWN_PARTITION ? null : info['Partition ID'],
    setOnSuccess(metrics?.['Executor Deserialize Time']),
    metrics?.['Executor Run Time'],
    msOf(unlessZero(metrics?.['Executor CPU Time'])),
    metrics?.['JVM GC Time'],
    read?.['Fetch Wait Time'],
    msOf(written?.['Shuffle Write Time']),
    setOnSuccess(metrics?.['Result Serialization Time']),
    fetchBegan && Math.max(0, info['Finish Time'] - fetchBegan),
    setOnSuccess(metrics?.['Result Size']),
    metrics?.['Input Metrics']?.['Bytes Read'],
    metrics?.['Input Metrics']?.['Records Read'],
    shuffleBytesRead(event),
    read?.['Total Records Read'],
    written?.['Shuffle Bytes Written'],
    written?.['Shuffle Records Written'],
    metrics?.['Output Metrics']?.['Bytes Written'],
    metrics?.['Output Metrics']?.['Records Written'],
    metrics?.['Memory Bytes Spilled'],
    metrics?.['Disk Bytes Spilled'],
    metrics?.['Peak Execution Memory'],
  ];
}
