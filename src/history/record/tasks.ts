import { sqlMetrics, type EventOf } from '../../spark/events.js';
import { markStale, type RunRows } from '../scope.js';
import { errorText } from './error-text.js';

type TaskEnd = EventOf<'taskEnd'>;

const INSERT = `INSERT OR IGNORE INTO sw_tasks VALUES (${Array(28).fill('?').join()})`;

/** Stores one batch's tasks, and updates each of their stages once rather than once a task. */
export class TaskRecorder {
  /** For each stage attempt that gained tasks, the one among them that read most from shuffles. */
  readonly #heaviest = new Map<string, { event: TaskEnd; bytes: number }>();

  constructor(private readonly rows: RunRows) {}

  record(event: TaskEnd): void {
    const { 'Task Info': info, 'Task Metrics': metrics, 'Task End Reason': end } = event;
    const succeeded = end.Reason === 'Success';
    const read = metrics?.['Shuffle Read Metrics'];
    const readBytes = read ? read['Local Bytes Read'] + read['Remote Bytes Read'] : 0;

    // A lost executor makes Spark end its finished tasks again, as "Resubmitted". The first end stands.
    const isNew = this.rows.store.run(
      INSERT,
      this.rows.run,
      event['Stage ID'],
      event['Stage Attempt ID'],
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
      readBytes,
      read?.['Total Records Read'] ?? 0,
      metrics?.['Shuffle Write Metrics']?.['Shuffle Bytes Written'] ?? 0,
      metrics?.['Shuffle Write Metrics']?.['Shuffle Records Written'] ?? 0,
      metrics?.['Output Metrics']?.['Bytes Written'] ?? 0,
      metrics?.['Output Metrics']?.['Records Written'] ?? 0,
      metrics?.['Memory Bytes Spilled'] ?? 0,
      metrics?.['Disk Bytes Spilled'] ?? 0,
      metrics?.['Peak Execution Memory'] ?? 0,
    );
    if (!isNew) return;

    const stage = `${event['Stage ID']}.${event['Stage Attempt ID']}`;
    const bytes = succeeded ? readBytes : 0;
    if (bytes > (this.#heaviest.get(stage)?.bytes ?? -1)) this.#heaviest.set(stage, { event, bytes });
  }

  finish(): void {
    const { store, run } = this.rows;
    for (const { event, bytes } of this.#heaviest.values()) {
      const key = [run, event['Stage ID'], event['Stage Attempt ID']];
      const stage = store.get<{ scope: number | null; endedAt: number | null; heaviest: number }>(
        `INSERT INTO sw_stages (run, stage_id, attempt) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET profile = NULL
         RETURNING scope, ended_at AS endedAt, heaviest_read_bytes AS heaviest`,
        ...key,
      );
      if (!stage) continue;
      if (bytes > stage.heaviest) {
        store.run(
          `UPDATE sw_stages SET heaviest_read_bytes = ?, heaviest_read_metrics = ?
           WHERE run = ? AND stage_id = ? AND attempt = ?`,
          bytes,
          JSON.stringify(sqlMetrics(event['Task Info'].Accumulables, 'Update')),
          ...key,
        );
      }
      if (stage.scope !== null && stage.endedAt !== null) markStale(this.rows, stage.scope);
    }
  }
}
