/** The bundled engine's own events. They mark nothing for judging: the end of their stage or query follows, and does. */
import { shorten } from '../../base/format.js';
import type { EventOf } from '../../spark/events/events.js';
import type { StoredRun } from '../scope.js';

const MAX_REASON_LENGTH = 500;

export function recordLargestRows(
  { store, run }: StoredRun,
  { stageId, rows }: EventOf<'largestRows'>,
): void {
  for (const { flow, bytes, taskId, column, columnBytes, key } of rows) {
    store.run(
      'INSERT OR IGNORE INTO sw_largest_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
      run,
      stageId,
      flow,
      bytes,
      taskId,
      column,
      columnBytes,
      JSON.stringify(key),
    );
  }
}

export function recordHotKeys({ store, run }: StoredRun, event: EventOf<'hotKeys'>): void {
  store.run(
    'INSERT OR IGNORE INTO sw_hot_keys VALUES (?, ?, ?, ?, ?)',
    run,
    event.stageId,
    event.rows,
    event.bytes,
    JSON.stringify(event.keys),
  );
}

export function recordReplan({ store, run }: StoredRun, event: EventOf<'replan'>): void {
  store.run(
    'INSERT OR IGNORE INTO sw_replans VALUES (?, ?, ?, ?, ?, ?)',
    run,
    event.executionId,
    event.number,
    event.millis,
    Number(event.adopted),
    shorten(event.reason, MAX_REASON_LENGTH),
  );
}

export function recordDecline({ store, run }: StoredRun, event: EventOf<'ruleDeclined'>): void {
  store.run(
    'INSERT OR IGNORE INTO sw_declines VALUES (?, ?, ?, ?, ?, ?, ?)',
    run,
    event.executionId,
    event.number,
    event.rule,
    event.cause,
    shorten(event.reason, MAX_REASON_LENGTH),
    JSON.stringify(event.stageIds),
  );
}
