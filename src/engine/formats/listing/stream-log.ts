/**
 * The output folder of a Spark stream also holds the files of failed batches. The stream's log lists the committed
 * files.
 */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const LOG = '_spark_metadata';

export const isStreamOutput = (folder: string): boolean => existsSync(join(folder, LOG));

/** The names of the committed files. Each holds a random id, so it stays valid when the folder is moved. */
export function committedNames(folder: string): Set<string> {
  const batches = readdirSync(join(folder, LOG))
    .filter((name) => /^\d+(\.compact)?$/.test(name))
    .sort((a, b) => parseInt(a) - parseInt(b));
  // A compacted batch lists all the valid files of the batches before it.
  const first = Math.max(
    0,
    batches.findLastIndex((name) => name.endsWith('.compact')),
  );
  return new Set(batches.slice(first).flatMap((batch) => namesIn(join(folder, LOG, batch))));
}

function namesIn(batch: string): string[] {
  const [version, ...entries] = readFileSync(batch, 'utf8').trimEnd().split('\n');
  if (version !== 'v1') throw new Error(`${batch} is not version 1 of a stream's log`);
  return entries.map((entry) => basename((JSON.parse(entry) as { path: string }).path));
}
