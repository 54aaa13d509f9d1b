import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../model/user-error.js';
import { Store } from './store.js';

/** Copies one moment of a history, without holding up the processes that write to it. */
export function backUp(history: string, backup: string): void {
  Store.readingAsIs(history, (store) => {
    copy(store, backup);
  });
}

export function restore(backup: string, history: string): void {
  if (!existsSync(backup)) throw new UserError(`There is no backup at ${backup}.`);
  // SQLite would take it for a new database.
  if (statSync(backup).size === 0) throw new UserError(`The backup ${backup} is damaged: it is empty.`);
  Store.readingAsIs(backup, (store) => {
    if (store.database.pragma('integrity_check(1)', { simple: true }) !== 'ok')
      throw new UserError(`The backup ${backup} is damaged.`);
    copy(store, history);
  });
}

/** The copy gets its name only when it is whole and on disk. */
function copy(store: Store, path: string): void {
  // SQLite would apply a write-ahead log that was left behind to the new file.
  const inTheWay = [path, `${path}-wal`].find((file) => existsSync(file));
  if (inTheWay) throw new UserError(`${inTheWay} exists, and is not overwritten. Move it away first.`);

  const partial = `${path}.${randomUUID()}.partial`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    // SQLite's backup API starts over at every write by another process, so it may never finish.
    store.run('VACUUM INTO ?', partial);
    const descriptor = openSync(partial, 'r+');
    fsyncSync(descriptor);
    closeSync(descriptor);
    renameSync(partial, path);
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}.`, { cause: error });
  }
}
