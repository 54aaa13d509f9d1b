import { readFile } from 'node:fs/promises';
import { causeOf, isFileError } from './file-error.js';
import { UserError } from './user-error.js';

/** UTF-8, with or without a byte order mark. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw isFileError(error) ? new UserError(`Cannot read ${path}: ${causeOf(error)}.`) : error;
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`Cannot read ${path}: it is not UTF-8 text.`);
  }
}
