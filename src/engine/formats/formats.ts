import { extname } from 'node:path';
import { SqlError } from '../../spark/sql/sql-error.js';
import { ARROW } from './arrow/format.js';
import { CSV } from './csv/format.js';
import type { FileFormat } from './format.js';
import { JSON_LINES } from './json/format.js';
import { PARQUET } from './parquet/format.js';
import type { FormatName, Options } from './table.js';

const FORMATS: Readonly<Record<FormatName, FileFormat>> = {
  parquet: PARQUET,
  csv: CSV,
  json: JSON_LINES,
  arrow: ARROW,
};

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export const formatOf = (name: FormatName): FileFormat => FORMATS[name];

export function formatByExtension(path: string): FormatName | undefined {
  const extension = extname(path.toLowerCase().replace(/\.gz$/, ''));
  return FORMAT_NAMES.find((name) => formatOf(name).extensions.includes(extension));
}

export function checkOptions(
  { title, options: known, columnOptions = [] }: FileFormat,
  options: Options,
): void {
  const keys = ['path', ...known.map((key) => key.toLowerCase())];
  const isForColumn = (key: string): boolean =>
    columnOptions.some((name) => key.startsWith(`${name.toLowerCase()}.`));
  const unknown = Object.keys(options).find((key) => !keys.includes(key) && !isForColumn(key));
  if (unknown !== undefined)
    throw new SqlError(
      `The bundled engine does not support the ${title} option '${unknown}'; the supported options are: ${known.join(', ') || 'none'}`,
    );
}
