/**
 * Locks between processes. The operating system releases a lock when its holder dies, so the engine never has to
 * guess that from a process id or a clock. Node has no call for such locks. SQLite takes them on its database file,
 * which here stays empty.
 */
import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import type Database from 'better-sqlite3';
import { hasCode } from '../base/file-error.js';
import { library } from './lazy-library.js';

const sqlite = library<typeof Database>('better-sqlite3');

export interface FileLock {
  release(): void;
}

/** Creates the file if necessary. The lock's holder may delete the file, and waiting processes then start again. */
export function takeLock(path: string, waitMs = 0): FileLock | 'busy' | 'deleted' {
  try {
    writeFileSync(path, '', { flag: 'wx' });
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return 'deleted';
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  return lock(path, waitMs, false);
}

/** Whether the lock is still held after the wait. This needs no permission to write. */
export function isLocked(path: string, waitMs = 0): boolean {
  const outcome = lock(path, waitMs, true);
  if (typeof outcome === 'object') outcome.release();
  return outcome === 'busy';
}

function lock(path: string, timeout: number, readonly: boolean): FileLock | 'busy' | 'deleted' {
  const file = identityOf(path);
  if (file === undefined) return 'deleted';
  let database: Database.Database | undefined;
  try {
    // SQLite would open a file without write permission as read-only, and grant a lock that excludes nobody.
    accessSync(path, readonly ? constants.R_OK : constants.W_OK);
    database = new (sqlite())(path, { timeout, readonly, fileMustExist: true });
    database.exec(readonly ? 'PRAGMA schema_version' : 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    database?.close();
    if (identityOf(path) !== file) return 'deleted';
    if (hasCode(error, 'SQLITE_BUSY')) return 'busy';
    throw error;
  }
  if (identityOf(path) === file) return { release: () => void database.close() };
  database.close();
  return 'deleted';
}

/** Tells a file from a later one of the same name, which may be given the same inode. */
export function identityOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.ctimeNs}`;
}
