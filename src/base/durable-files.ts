/** File changes that are on the disk, and so survive a power cut, by the time the call returns. */
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from './file-error.js';

export function syncFile(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function syncFolder(folder: string): void {
  try {
    syncFile(folder);
  } catch (error) {
    // Some file systems cannot sync a folder, and a process cannot sync a folder that it may not list.
    if (!hasCode(error, 'EINVAL', 'EPERM', 'EACCES')) throw error;
  }
}

/** Creates a folder and its parents. Returns the folders that it created, the deepest first. */
export function makeFolders(folder: string): string[] {
  const highest = mkdirSync(folder, { recursive: true });
  const made: string[] = [];
  for (let path = folder; highest !== undefined && path.startsWith(highest); path = dirname(path)) {
    syncFolder(dirname(path));
    made.push(path);
  }
  return made;
}

export const draftOf = (path: string): string => `${path}.tmp`;

/** Replaces a file's content atomically, or deletes the file if `text` is undefined. */
export function replaceFile(path: string, text: string | undefined): void {
  makeFolders(dirname(path));
  if (text === undefined) rmSync(path, { force: true });
  else {
    writeFileSync(draftOf(path), text, { flush: true });
    renameSync(draftOf(path), path);
  }
  syncFolder(dirname(path));
}
