/** A copy of a history becomes a history of its own when it is first opened for writing. */
import type { Database } from 'better-sqlite3';

/** Every history is in WAL mode, and the copies that `backup` and `restore` make are not, whatever their format. */
export function isCopy(database: Database): boolean {
  const pragma = (name: string): unknown => database.pragma(name, { simple: true });
  return pragma('user_version') !== 0 && pragma('journal_mode') !== 'wal';
}

export function noteRestored(database: Database): void {
  database
    .transaction(() => {
      // In the original's consumer group, a trial restore would take partitions from the live service.
      database.exec('UPDATE sw_identity SET id = lower(hex(randomblob(6)))');
      database.exec('DELETE FROM sw_original_access');
      database.prepare('INSERT INTO sw_restores SELECT read_at, ? FROM sw_clock').run(Date.now());
    })
    .immediate();
}

/**
 * SQL for the time since which the original may have posted the alert of this alias, or null. It cannot have
 * posted of a run that started after the restore.
 */
export const postedByOriginalSince = (alert: string): string =>
  `(SELECT min(last_written_at) FROM sw_restores WHERE ${alert}.message_id IS NULL
      AND restored_at > coalesce((SELECT started_at FROM sw_runs WHERE run = ${alert}.run), ${alert}.created_at))`;
