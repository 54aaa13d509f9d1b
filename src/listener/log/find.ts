import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../model/user-error.js';
import { causeOf, isFileError } from './file-error.js';
import { logsAmong, singleFileLog, type EventLog } from './layouts.js';

export type { EventLog };

/** Hidden files, and the checksums and markers that Hadoop's file systems leave beside data. */
const IGNORED = /^\.|\.crc$|^_SUCCESS$|_\$folder\$$/;

/** The logs at or under a path, in a stable order. Whether a file really is a log shows when it is read. */
export async function findLogs(path: string): Promise<EventLog[]> {
  let logs: EventLog[];
  try {
    logs = (await stat(path)).isDirectory() ? await search(path, new Set()) : [singleFileLog(path)];
  } catch (error) {
    throw isFileError(error) ? new UserError(`Cannot read ${path}: ${causeOf(error)}.`) : error;
  }
  if (logs.length === 0) throw new UserError(`There are no event logs in ${path}.`);
  return logs;
}

async function search(folder: string, visited: Set<string>): Promise<EventLog[]> {
  // Symbolic links can lead in a circle.
  const realFolder = await realpath(folder);
  if (visited.has(realFolder)) return [];
  visited.add(realFolder);

  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !IGNORED.test(name));
  const files: string[] = [];
  const nested: EventLog[][] = [];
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
      // Listed all the same: reading it reports the cause, and the other logs are still found.
      files.push(entry.name);
    }
  }
  return [...logsAmong(folder, files), ...nested.flat()];
}
