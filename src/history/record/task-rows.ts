/** Task ends in the form in which they are stored. This needs no database, so another thread can do it. */
import type { EventOf } from '../../spark/events/events.js';
import { errorText } from './error-text.js';

type TaskEnd = EventOf<'taskEnd'>;

/** The columns of `sw_tasks` that follow the run and the stage attempt. */
type TaskRow = (string | number | null | undefined)[];

/** What one batch of events adds to a stage attempt. */
export interface StageTasks {
  readonly stage: number;
  readonly attempt: number;
  readonly rows: TaskRow[];
  /** The task that read most from shuffles. */
  heaviest: { readonly bytes: number; readonly accumulators: Iterable<unknown> | undefined };
}

export function tasksByStage(events: readonly TaskEnd[]): StageTasks[] {
  const stages = new Map<string, StageTasks>();
  for (const event of events) {
    const { 'Stage ID': stage, 'Stage Attempt ID': attempt } = event;
    const load = {
      bytes: event['Task End Reason'].Reason === 'Success' ? shuffleBytesRead(event) : 0,
      accumulators: event['Task Info'].Accumulables,
    };
    const key = `${stage}.${attempt}`;
    let tasks = stages.get(key);
    if (!tasks) stages.set(key, (tasks = { stage, attempt, rows: [], heaviest: load }));
    if (load.bytes > tasks.heaviest.bytes) tasks.heaviest = load;
    tasks.rows.push(rowOf(event));
  }
  return [...stages.values()];
}

function shuffleBytesRead(event: TaskEnd): number {
  const read = event['Task Metrics']?.['Shuffle Read Metrics'];
  return read ? read['Local Bytes Read'] + read['Remote Bytes Read'] : 0;
}

function rowOf(event: TaskEnd): TaskRow {
  const { 'Task Info': info, 'Task Metrics': metrics, 'Task End Reason': end } = event;
  const succeeded = end.Reason === 'Success';
  const read = metrics?.['Shuffle Read Metrics'];
  return [
    info['Task ID'],
    info.Index,
    info.Attempt,
    Number(info.Speculative),
    succeeded ? null : end.Reason,
    succeeded
      ? null
      : errorText([end['Class Name'], end.Description, end['Loss Reason']].filter(Boolean).join(': ')),
    info['Executor ID'],
    info.Host,
    info['Launch Time'],
    Math.max(0, info['Finish Time'] - info['Launch Time']),
    metrics?.['Executor Run Time'] ?? 0,
    Math.round((metrics?.['Executor CPU Time'] ?? 0) / 1e6),
    metrics?.['JVM GC Time'] ?? 0,
    read?.['Fetch Wait Time'] ?? 0,
    metrics?.['Input Metrics']?.['Bytes Read'] ?? 0,
    metrics?.['Input Metrics']?.['Records Read'] ?? 0,
    shuffleBytesRead(event),
    read?.['Total Records Read'] ?? 0,
    metrics?.['Shuffle Write Metrics']?.['Shuffle Bytes Written'] ?? 0,
    metrics?.['Shuffle Write Metrics']?.['Shuffle Records Written'] ?? 0,
    metrics?.['Output Metrics']?.['Bytes Written'] ?? 0,
    metrics?.['Output Metrics']?.['Records Written'] ?? 0,
    metrics?.['Memory Bytes Spilled'] ?? 0,
    metrics?.['Disk Bytes Spilled'] ?? 0,
    metrics?.['Peak Execution Memory'] ?? 0,
  ];
}
