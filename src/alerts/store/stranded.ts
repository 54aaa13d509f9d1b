/** Alerts that wait for a channel which has since left the config. */
import { HOUR_MS, WEEK_MS } from '../../base/time-spans.js';
import type { Store } from '../../history/store.js';

/** Whatever has waited this long without a try has nobody to deliver it. */
const UNATTENDED_MS = HOUR_MS;

/**
 * The channels that have refused an alert, or for which one is overdue. Any other may well be served
 * by another process with another config, which is about to deliver.
 */
export function troubledChannels(store: Store, now: number): string[] {
  const rows = store.all<{ channel: string }>(
    `SELECT channel FROM sw_alerts WHERE status = 'pending' AND message_id IS NULL AND (failures > 0 OR queued_at < ?)
     UNION SELECT channel FROM sw_decisions WHERE awaits IS NOT NULL AND decided_at < ? - iif(awaits = 'weekly', ?, 0)`,
    ...[now - UNATTENDED_MS, now - UNATTENDED_MS, WEEK_MS],
  );
  return rows.map(({ channel }) => channel);
}

/**
 * Gives up on all that waits for the channel, except digests, which belong to no run and move to `heir`.
 * Returns the runs of which nobody has been told, oldest first.
 */
export function vacate(store: Store, channel: string, heir: string): number[] {
  const runs = store.all<{ run: number }>(
    `WITH untold AS (SELECT run FROM sw_alerts WHERE channel = ? AND status = 'pending' AND message_id IS NULL)
     SELECT run FROM sw_runs WHERE run IN untold OR run IN (
       SELECT run FROM sw_decisions WHERE channel = ? AND (awaits IS NOT NULL OR repeat_of IN untold))
     ORDER BY started_at, run`,
    channel,
    channel,
  );
  store.run(
    `UPDATE OR IGNORE sw_alerts SET channel = ?, failures = 0, reason = NULL, in_doubt_since = NULL
     WHERE channel = ? AND status = 'pending' AND kind = 'digest'`,
    heir,
    channel,
  );
  store.run(
    `UPDATE sw_alerts SET status = 'held', reason = 'readdressed', in_doubt_since = NULL, claim = claim + 1
     WHERE channel = ? AND status = 'pending'`,
    channel,
  );
  for (const { run } of runs) {
    store.run('DELETE FROM sw_decisions WHERE run = ? AND channel = ?', run, channel);
    store.run('UPDATE sw_runs SET decided_from = NULL WHERE run = ?', run);
  }
  return runs.map(({ run }) => run);
}

/** How many alerts each channel has yet to get. */
export function untoldByChannel(store: Store): { channel: string; alerts: number }[] {
  return store.all(
    "SELECT channel, count(*) AS alerts FROM sw_alerts WHERE status = 'pending' AND message_id IS NULL GROUP BY channel",
  );
}
