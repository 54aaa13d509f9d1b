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
 * If this history was restored from a backup after `time`, returns when the original was last written before that
 * backup. Whatever the original did from then on is missing here. Null if there was no such restore.
 */
export function lastWriteBeforeRestore(database: Database, time: number): number | null {
  const sql = 'SELECT min(last_written_at) FROM sw_restores WHERE restored_at > ?';
  return database.prepare(sql).pluck().get(time) as number | null;
}
