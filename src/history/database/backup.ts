import { randomUUID } from 'node:crypto';
import { chmodSync, chownSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { syncFile, syncFolder } from '../../base/durable-files.js';
import { messageOf, UserError } from '../../base/user-error.js';
import { Store } from '../store.js';
import { ensurePrivateFile } from './private-file.js';

/** Who can use a file. */
interface Access {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

const PRIVATE = 0o600;

/** Copies a snapshot of a history, without holding up the processes that write to it. */
export function backUp(history: string, backup: string): void {
  Store.readingAsIs(history, (store) => {
    copy(store, backup, (partial) => {
      if (holdsAccess(store)) noteAccess(partial, statSync(history));
    });
  });
}

/** `lostSharing` is true if other accounts could use the original history, and cannot use the restored one. */
export function restore(backup: string, history: string): { lostSharing: boolean } {
  if (!existsSync(backup)) throw new UserError(`There is no backup at ${backup}.`);
  // SQLite would take it for a new database.
  if (statSync(backup).size === 0) throw new UserError(`The backup ${backup} is damaged: it is empty.`);
  return Store.readingAsIs(backup, (store) => {
    if (store.database.pragma('integrity_check(1)', { simple: true }) !== 'ok')
      throw new UserError(`The backup ${backup} is damaged.`);
    const access = holdsAccess(store) ? store.get<Access>('SELECT * FROM sw_original_access') : undefined;
    const wasShared = access !== undefined && access.mode !== PRIVATE;
    return copy(store, history, (partial) => ({ lostSharing: wasShared && !grant(partial, access) }));
  });
}

/** The copy is private from its start, and gets its name only when it is whole and on disk. */
function copy<T>(store: Store, path: string, finish: (partial: string) => T): T {
  // SQLite would apply a write-ahead log that was left behind to the new file.
  const inTheWay = [path, `${path}-wal`].find((file) => existsSync(file));
  if (inTheWay) throw new UserError(`${inTheWay} exists, and is not overwritten. Move it away first.`);

  const partial = `${path}.${randomUUID()}.partial`;
  try {
    ensurePrivateFile(partial);
    // SQLite's backup API starts over at every write by another process, so it may never finish.
    store.run('VACUUM INTO ?', partial);
    const result = finish(partial);
    syncFile(partial);
    renameSync(partial, path);
    syncFolder(dirname(path));
    return result;
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

/** A copy keeps its format, and the older formats have no such table. */
function holdsAccess(store: Store): boolean {
  return store.get("SELECT 1 FROM sqlite_schema WHERE name = 'sw_original_access'") !== undefined;
}

function noteAccess(backup: string, { mode, uid, gid }: Access): void {
  const database = new Database(backup);
  try {
    database.exec('DELETE FROM sw_original_access');
    database.prepare('INSERT INTO sw_original_access VALUES (?, ?, ?)').run(mode & 0o777, uid, gid);
  } finally {
    database.close();
  }
}

/** Returns false if the owner differs, because on another machine the same group id can mean other people. */
function grant(path: string, { mode, uid, gid }: Access): boolean {
  if (statSync(path).uid !== uid) return false;
  try {
    chownSync(path, uid, gid);
  } catch {
    // The account has left the group.
    return false;
  }
  chmodSync(path, mode);
  return true;
}
