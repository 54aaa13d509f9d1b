/** What a write refuses, so that it neither loses data nor leaves a table that cannot be read. */
import { existsSync, statSync } from 'node:fs';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { indexOfName } from '../conform.js';
import { checkOptions, formatByExtension, formatOf } from '../formats.js';
import { ConsistentListing } from '../listing/consistent-listing.js';
import { listFiles } from '../listing/list-files.js';
import { discoverPartitions } from '../listing/partitions.js';
import { fileError } from '../open-file.js';
import type { Layout } from '../table.js';

export function checkLayout({ format, options, dataColumns, partitionColumns }: Layout): void {
  if (dataColumns.length === 0)
    throw new SqlError('[ALL_PARTITION_COLUMNS_NOT_ALLOWED] At least one column must be stored in the files');
  const columns = [...dataColumns, ...partitionColumns];
  const repeated = columns.find(({ name }, i) => indexOfName(columns.slice(0, i), name) >= 0);
  if (repeated) throw new SqlError(`[COLUMN_ALREADY_EXISTS] Cannot write two columns named ${repeated.name}`);
  const nested = partitionColumns.find(({ type }) => 'element' in type || 'members' in type);
  if (nested)
    throw new SqlError(
      `[INVALID_PARTITION_COLUMN_DATA_TYPE] Cannot partition by the ${nested.type.kind} ${nested.name}`,
    );
  checkOptions(formatOf(format), options);
  formatOf(format).writer(dataColumns, options);
}

export function checkFolder(path: string): void {
  if (existsSync(path) && !statSync(path).isDirectory())
    throw new Error('it is a file, but the output must be a folder');
  // A folder with the pattern as its name would hide the files that the pattern matches.
  if (!existsSync(path) && listFiles(path))
    throw new Error('it is a pattern, but the output must be a folder');
}

function isVacant(path: string): boolean {
  try {
    const listing = new ConsistentListing();
    return (
      !existsSync(listing.enter(path)) ||
      (statSync(path).isDirectory() && listing.entriesOf(path).length === 0)
    );
  } catch (error) {
    throw fileError('write', path, error);
  }
}

export function checkEmpty(path: string): void {
  if (!isVacant(path))
    throw new SqlError(`[PATH_ALREADY_EXISTS] ${path} is not empty; remove it, or choose another place`);
}

/** New files must be readable together with those that stay. */
export function checkAddable(folder: string, { format, partitionColumns }: Layout): void {
  const first = listFiles(folder)?.find(({ size }) => size > 0);
  if (!first) return;
  const found = formatByExtension(first.path) ?? format;
  if (found !== format)
    throw new SqlError(`Cannot add ${format} files to ${folder}, which holds ${found} files`);
  const [theirs, ours] = [discoverPartitions([first]).partitionColumns, partitionColumns].map((columns) =>
    columns.map(({ name }) => name.toLowerCase()).join(', '),
  ) as [string, string];
  if (theirs !== ours)
    throw new SqlError(
      `Cannot add files partitioned by (${ours}) to ${folder}, which is partitioned by (${theirs})`,
    );
}
