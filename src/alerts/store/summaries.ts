/** What the commands, the pages, the metrics and retention read about alerts, across all channels. */
import { RUNS } from '../../history/runs/run-info.js';
import type { StoredRun } from '../../history/scope.js';
import type { Store } from '../../history/store.js';
import type { HoldReason } from '../alert.js';
import type { OutboxEntry } from './outbox.js';

type MessageState = Pick<OutboxEntry, 'kind' | 'status' | 'reason'> & { readonly channel: string };

export interface HeldCount {
  readonly channel: string;
  readonly reason: HoldReason;
  readonly problems: number;
}

export function heldOfRuns(store: Store, runIds: readonly string[]): HeldCount[] {
  return store.all(
    `SELECT channel, reason, count(*) AS problems FROM ${RUNS} CROSS JOIN sw_decisions USING (run)
     WHERE run_id IN (SELECT value FROM json_each(?)) AND reason IS NOT NULL GROUP BY channel, reason`,
    JSON.stringify(runIds),
  );
}

export function heldSince(store: Store, since: number): HeldCount[] {
  return store.all(
    `SELECT channel, reason, count(*) AS problems FROM sw_decisions
     WHERE reason IS NOT NULL AND decided_at >= ? GROUP BY channel, reason`,
    since,
  );
}

/** The state of each message about the run, oldest first. */
export function messagesOfRun({ store, run }: StoredRun): MessageState[] {
  return store.all('SELECT channel, kind, status, reason FROM sw_alerts WHERE run = ? ORDER BY alert', run);
}

/** Counts the messages that wait to be posted or updated. */
export function countPendingMessages(store: Store): number {
  return store.get<{ n: number }>("SELECT count(*) AS n FROM sw_alerts WHERE status = 'pending'")?.n ?? 0;
}

/** Counts the messages that wait for their first post. */
export function unpostedByChannel(store: Store): { channel: string; alerts: number }[] {
  return store.all(
    "SELECT channel, count(*) AS alerts FROM sw_alerts WHERE status = 'pending' AND message_id IS NULL GROUP BY channel",
  );
}

/** Whether a message about the run is pending, or one of its alerts waits for a digest. Retention keeps such a run. */
export function hasUndeliveredAlerts({ store, run }: StoredRun): boolean {
  const sql = `SELECT 1 FROM sw_alerts INDEXED BY sw_alerts_by_run WHERE run = ? AND status = 'pending'
    UNION ALL SELECT 1 FROM sw_decisions WHERE run = ? AND awaits IS NOT NULL`;
  return store.get(sql, run, run) !== undefined;
}
