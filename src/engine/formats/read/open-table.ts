import { resolve } from 'node:path';
import { SqlError } from '../../../spark/sql/sql-error.js';
import type { Member } from '../../data-type.js';
import { indexOfName } from '../conform.js';
import { checkOptions, FORMAT_NAMES, formatByExtension, formatOf } from '../formats.js';
import { type ListedFile, listFiles } from '../listing/list-files.js';
import { discoverPartitions } from '../listing/partitions.js';
import type { FileTable, FormatName, Options } from '../table.js';

export interface TableSource {
  /** A file, a folder, or a pattern with `*`, `?` and `{a,b}`. */
  readonly location: string;
  /** If absent, the format is inferred from the files' extension. */
  readonly format?: FormatName;
  readonly options: Options;
  /** Partition columns may be among them. */
  readonly columns?: readonly Member[];
  readonly partitionColumns?: readonly Member[];
  /** If the columns are declared, treats a missing location as an empty table. */
  readonly mayBeAbsent?: boolean;
}

export function formatNamed(name: string): FormatName | undefined {
  return FORMAT_NAMES.find((format) => format === name.toLowerCase());
}

export function openTable(source: TableSource): FileTable {
  const { columns } = source;
  const location = localPath(source.location);
  const found = listFiles(location);
  const listed = found?.filter(({ size }) => size > 0) ?? [];
  if (columns ? !found && !source.mayBeAbsent : listed.length === 0) {
    const lack = !found ? 'does not exist' : found.length > 0 ? 'is empty' : 'holds no data files';
    throw new SqlError(`${found ? '[UNABLE_TO_INFER_SCHEMA]' : '[PATH_NOT_FOUND]'} ${location} ${lack}`);
  }
  const name = source.format ?? commonFormat(location, listed);
  const format = formatOf(name);
  checkOptions(format, source.options);

  const { files, partitionColumns } = declaredPartitions(listed, source);
  const isData = (column: Member): boolean => indexOfName(partitionColumns, column.name) < 0;
  const { options, dataColumns } = format.describe(
    files.map(({ path }) => path),
    source.format ? source.options : { ...format.defaultsByExtension, ...source.options },
    columns?.filter(isData),
  );
  // CSV is read by position, so that a column cannot be left out of it.
  const shadowed = dataColumns.find((column) => !isData(column));
  if (shadowed && name === 'csv')
    throw new SqlError(
      `In ${location}, ${shadowed.name} is both a column of the files and in the names of folders`,
    );
  return {
    location,
    format: name,
    options,
    dataColumns: dataColumns.filter(isData),
    partitionColumns,
    files,
  };
}

export function localPath(location: string): string {
  const path = location.replace(/^file:(\/\/)?/, '');
  const scheme = /^([a-z][a-z\d+]+):\/\//i.exec(path)?.[1];
  if (scheme) throw new SqlError(`The bundled engine uses only local files, not ${scheme}:// locations`);
  if (path === '') throw new SqlError('The path is empty');
  if (/^~(\/|$)/.test(path)) throw new SqlError(`Only a shell expands the ~ in ${path}; give the full path`);
  return resolve(path);
}

/** A column that is declared, but not as a partition column, still gives its type to the folders of its name. */
function declaredPartitions(
  listed: readonly ListedFile[],
  { columns = [], partitionColumns }: TableSource,
): Pick<FileTable, 'files' | 'partitionColumns'> {
  const found = discoverPartitions(listed, partitionColumns);
  if (partitionColumns?.length || columns.length === 0) return found;
  const typed = found.partitionColumns.map((column) => columns[indexOfName(columns, column.name)] ?? column);
  return discoverPartitions(listed, typed);
}

function commonFormat(location: string, files: readonly ListedFile[]): FormatName {
  const [first = location, ...others] = files.map(({ path }) => path);
  const format = formatByExtension(first);
  if (!format) {
    const extensions = FORMAT_NAMES.flatMap((name) => formatOf(name).extensions).join(', ');
    throw new SqlError(`Cannot tell the format of ${first}: name the format, or use one of ${extensions}`);
  }
  const odd = others.find((path) => formatByExtension(path) !== format);
  if (odd)
    throw new SqlError(
      `${first} and ${odd} differ in format; choose the files with a pattern such as *.${format}`,
    );
  return format;
}
