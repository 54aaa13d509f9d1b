/** The folders in which tasks keep map outputs and spills. */
import { existsSync, lstatSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { type FileLock, isLocked, takeLock } from '../file-lock.js';

const LOCAL_DIR = 'spark.local.dir';
const ADVICE = `${LOCAL_DIR} chooses the folder for scratch files`;
const PREFIX = 'shufflewatch-scratch-';
/** The file in each folder that is locked for as long as the folder's job is alive. */
const OWNER = '.owner';

const locks = new Map<string, FileLock>();
const sweptParents = new Set<string>();

/** Makes a folder, which the caller gives to `removeScratch`. Of a list in `spark.local.dir`, the first is used. */
export function makeScratch({ properties }: Settings): string {
  const parent = resolve(properties[LOCAL_DIR]?.split(',')[0]?.trim() || tmpdir());
  try {
    const folder = mkdtempSync(join(parent, PREFIX));
    // The file gets its name only once it is locked, so that no other job thinks that the folder is abandoned.
    const lock = takeLock(join(folder, `${OWNER}-to-be`));
    if (typeof lock === 'string') throw new Error(`another process is using ${folder}`);
    locks.set(folder, lock);
    renameSync(join(folder, `${OWNER}-to-be`), join(folder, OWNER));
    if (!sweptParents.has(parent)) removeAbandoned(parent);
    sweptParents.add(parent);
    return folder;
  } catch (error) {
    throw new SqlError(`Cannot keep scratch files in ${parent} (${(error as Error).message}); ${ADVICE}`);
  }
}

export function removeScratch(folder: string): void {
  locks.get(folder)?.release();
  locks.delete(folder);
  rmSync(folder, { recursive: true, force: true });
}

/** Removes the folders of this user's jobs that were killed. */
function removeAbandoned(parent: string): void {
  try {
    for (const name of readdirSync(parent).filter((entry) => entry.startsWith(PREFIX))) {
      const [folder, owner] = [join(parent, name), join(parent, name, OWNER)];
      const stats = lstatSync(folder, { throwIfNoEntry: false });
      const isOwn = stats?.isDirectory() && stats.uid === process.getuid?.();
      if (isOwn && existsSync(owner) && !isLocked(owner)) removeScratch(folder);
    }
  } catch {
    // Another job's leftovers are no reason for this one to fail.
  }
}

/** What to tell the user, if the file system rather than the engine is at fault. */
export function diskFault(error: unknown): string | undefined {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return undefined;
  return error.code === 'ENOSPC' || error.code === 'EDQUOT'
    ? `No space left on device for a task's files; ${ADVICE}`
    : `A task could not use its files (${error.message})`;
}
