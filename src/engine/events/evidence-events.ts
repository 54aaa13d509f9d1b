/** A stage's evidence is emitted when its tasks are done, in a few events rather than one for each task. */
import { EVENT, type ListenerEvent } from '../../spark/events/event-names.js';
import { mergeHotKeys } from '../evidence/hot-keys.js';
import { total } from '../shuffle/map-output.js';
import type { StageRun } from './job-events.js';

const ROWS_PER_EVENT = 500;

export function stageEvidence(stage: StageRun): ListenerEvent[] {
  return [...largestRows(stage), ...hotKeys(stage)];
}

function largestRows({ id, reports }: StageRun): ListenerEvent[] {
  const rows = [...reports].flatMap(([taskId, { evidence }]) =>
    (evidence?.largestRows ?? []).map((row) => ({ taskId, ...row })),
  );
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_EVENT) }, (_, i) => ({
    Event: EVENT.largestRows,
    stageId: id,
    rows: rows.slice(i * ROWS_PER_EVENT, (i + 1) * ROWS_PER_EVENT),
  }));
}

function hotKeys({ id, reports }: StageRun): ListenerEvent[] {
  const done = [...reports.values()];
  const bytes = total(done.map(({ output }) => output.dataSize));
  const counts = done.flatMap(({ evidence }) => evidence?.hotKeys ?? []);
  const keys = mergeHotKeys(counts, bytes);
  const rows = total(done.map(({ output }) => output.records));
  return keys.length === 0 ? [] : [{ Event: EVENT.hotKeys, stageId: id, rows, bytes, keys }];
}
