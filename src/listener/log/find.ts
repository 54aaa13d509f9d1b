import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { causeOf, isFileError } from '../../base/file-error.js';
import { UserError } from '../../base/user-error.js';
import { isIgnored, logsAmong, singleFileLog, type EventLog, type Layout } from './layouts.js';
import { DISK } from './storage.js';

export type { EventLog };

export const isInS3 = (path: string): boolean => /^s3a?:\/\//.test(path);

/** The logs at or under a path, in a stable order. Whether a file really is a log is checked only when it is read. */
export async function findLogs(path: string): Promise<EventLog[]> {
  const logs = await listLogs(path);
  if (logs.length === 0) throw new UserError(`There are no event logs in ${path}.`);
  return logs;
}

/** Like `findLogs`, but finding no log is not an error. */
export async function listLogs(path: string): Promise<EventLog[]> {
  if (isInS3(path)) return (await import('./s3.js')).logsInS3(path);
  try {
    const layouts = (await stat(path)).isDirectory() ? await search(path, new Set()) : [singleFileLog(path)];
    return layouts.map((layout) => ({ ...layout, storage: DISK }));
  } catch (error) {
    throw isFileError(error) ? new UserError(`Cannot read ${path}: ${causeOf(error)}.`) : error;
  }
}

async function search(folder: string, visited: Set<string>): Promise<Layout[]> {
  // Symbolic links can lead in a circle.
  const realFolder = await realpath(folder);
  if (visited.has(realFolder)) return [];
  visited.add(realFolder);

  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !isIgnored(name));
  const files: string[] = [];
  const nested: Layout[][] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    try {
      const target: Pick<Dirent, 'isFile' | 'isDirectory'> = entry.isSymbolicLink()
        ? await stat(path)
        : entry;
      if (target.isDirectory()) nested.push(await search(path, visited));
      else if (target.isFile()) files.push(entry.name);
    } catch (error) {
      if (!isFileError(error)) throw error;
      // The entry is still listed, so that reading it reports the cause and the other logs are still found.
      files.push(entry.name);
    }
  }
  return [...logsAmong(folder, files, (file) => join(folder, file)), ...nested.flat()];
}
