/** Changes that are on the disk, and so outlast a power cut, by the time the call returns. */
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../../error-code.js';

export function syncFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    fsyncSync((descriptor = openSync(folder, 'r')));
  } catch (error) {
    // Some file systems cannot sync a folder, and nobody can sync one that they may not list.
    if (!hasCode(error, 'EINVAL', 'EPERM', 'EACCES')) throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Makes a folder and those above it. Gives the ones that were missing, the deepest first. */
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

/** Gives a file this text in one step. Without a text, it deletes the file. */
export function replaceFile(path: string, text: string | undefined): void {
  makeFolders(dirname(path));
  if (text === undefined) rmSync(path, { force: true });
  else {
    writeFileSync(draftOf(path), text, { flush: true });
    renameSync(draftOf(path), path);
  }
  syncFolder(dirname(path));
}
