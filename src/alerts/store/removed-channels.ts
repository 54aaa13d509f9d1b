/** Alerts that wait for a channel which has been removed from the config. */
import { HOUR_MS, WEEK_MS } from '../../base/time-spans.js';
import { RUNS } from '../../history/runs/run-info.js';
import type { Store } from '../../history/store.js';
import { markUndecided } from './decided-runs.js';

/** If a message has waited this long without a try, no process is delivering to its channel. */
const OVERDUE_MS = HOUR_MS;

/**
 * The channels where a first post has failed, or where a message or a digest is overdue. Any other channel
 * may belong to another process with another config, which is about to deliver.
 */
export function stalledChannels(store: Store, now: number): string[] {
  const rows = store.all<{ channel: string }>(
    `SELECT channel FROM sw_alerts WHERE status = 'pending' AND message_id IS NULL AND (failures > 0 OR queued_at < ?)
     UNION SELECT channel FROM sw_decisions WHERE awaits IS NOT NULL AND decided_at < ? - iif(awaits = 'weekly', ?, 0)`,
    ...[now - OVERDUE_MS, now - OVERDUE_MS, WEEK_MS],
  );
  return rows.map(({ channel }) => channel);
}

/**
 * Holds all messages that wait for `channel`, with the reason `readdressed`. Digests belong to no run, so they
 * move to `digestChannel` instead. Returns the runs that the caller must decide on again, oldest first.
 */
export function abandonChannel(store: Store, channel: string, digestChannel: string): number[] {
  const runs = store.all<{ run: number }>(
    `WITH unposted AS (SELECT run FROM sw_alerts WHERE channel = ? AND status = 'pending' AND message_id IS NULL)
     SELECT run FROM ${RUNS} WHERE run IN unposted OR run IN (
       SELECT run FROM sw_decisions WHERE channel = ? AND (awaits IS NOT NULL OR repeat_of IN unposted))
     ORDER BY started_at, run`,
    channel,
    channel,
  );
  store.run(
    `UPDATE OR IGNORE sw_alerts SET channel = ?, failures = 0, reason = NULL, in_doubt_since = NULL
     WHERE channel = ? AND status = 'pending' AND kind = 'digest'`,
    digestChannel,
    channel,
  );
  store.run(
    `UPDATE sw_alerts SET status = 'held', reason = 'readdressed', in_doubt_since = NULL, claim = claim + 1
     WHERE channel = ? AND status = 'pending'`,
    channel,
  );
  for (const { run } of runs) {
    store.run('DELETE FROM sw_decisions WHERE run = ? AND channel = ?', run, channel);
    markUndecided({ store, run });
  }
  return runs.map(({ run }) => run);
}
