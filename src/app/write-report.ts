import { open, stat, writeFile } from 'node:fs/promises';
import { causeOf } from '../base/file-error.js';
import { UserError } from '../base/user-error.js';
import { PAGE_START } from '../report/html/page.js';

/** Replaces an earlier report, and no other file: a mistyped `--out` must not destroy the history or a log. */
export async function writeReport(file: string, page: string): Promise<void> {
  try {
    if (await holdsSomethingElse(file)) throw new Error('the file already exists, and is not a report');
    await writeFile(file, page, { mode: 0o600 });
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${causeOf(error)}.`, { cause: error });
  }
}

async function holdsSomethingElse(file: string): Promise<boolean> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size === 0) return false;
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(PAGE_START.length)).finally(() => handle.close());
  return buffer.toString() !== PAGE_START;
}
