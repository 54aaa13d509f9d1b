/** Recognizes the files that a job wrote, on this engine or on Spark. No other file is ever deleted. */
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const SUCCESS = '_SUCCESS';
export const UUID = '[\\da-f]{8}(-[\\da-f]{4}){3}-[\\da-f]{12}';

const CODEC = '(\\.(snappy|gz|zstd?|lz4|lz4raw|lz4hadoop|lzo|br|brotli|bz2|deflate|zlib))?';
const EXTENSION = `${CODEC}(\\.(parquet|csv|tsv|json|arrow|orc|avro|txt|xml))?${CODEC}`;

/**
 * The task's number, the job's random id, then perhaps a bucket and a count of the task's files:
 * `part-00003-ID.c000.snappy.parquet`. Databricks puts a transaction before the id and an attempt after it.
 */
const TASK_FILE = new RegExp(
  `^part-(r-)?\\d{5,}-(tid-\\d+-)?${UUID}(-\\d+){0,2}(_\\d{5})?([-.]c\\d{3,})?${EXTENSION}$`,
);

/** An RDD's files have no id. A person could choose such a name, so Hadoop's checksum must be beside it. */
const RDD_FILE = new RegExp(`^part-([mr]-)?\\d{5,}${EXTENSION}$`);

/** Files that committers and the macOS Finder leave among data files. None of them holds rows. */
const MARKER = /^(_SUCCESS|_metadata|_common_metadata|_(started|committed)_(vacuum)?\d+|\.DS_Store)$/;

function isJobFile(path: string): boolean {
  const name = basename(path);
  const checksummed = /^\.(.+)\.crc$/.exec(name)?.[1];
  if (checksummed) return [TASK_FILE, RDD_FILE, MARKER].some((pattern) => pattern.test(checksummed));
  if (RDD_FILE.test(name)) return existsSync(join(dirname(path), `.${name}.crc`));
  return TASK_FILE.test(name) || MARKER.test(name);
}

/** Refuses a folder that holds anything but partition folders and files that jobs wrote. */
export function checkDeletable(folder: string): void {
  for (const name of readdirSync(folder)) checkEntryDeletable(join(folder, name));
}

export function checkEntryDeletable(path: string): void {
  const stats = lstatSync(path);
  if (stats.isDirectory() && basename(path).indexOf('=') > 0) checkDeletable(path);
  else if (!stats.isFile() || !isJobFile(path))
    throw new Error(
      `it would delete ${stats.isSymbolicLink() ? 'the link ' : ''}${path}, which no job wrote as part of this output. Move or delete that yourself`,
    );
}
