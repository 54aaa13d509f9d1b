/**
 * Detects the options that were not given from the first lines of a file, or throws an error that names the option to
 * set.
 */
import { basename } from 'node:path';
import type { Options } from '../table.js';
import type { Line, TextLines } from '../text/lines.js';
import { type Dialect, dialectOf } from './dialect.js';
import { type CsvRecord, recordsOf } from './records.js';

const SEPARATORS = [',', ';', '\t', '|'];
const SAMPLE_LINES = 200;
const MAX_TITLE_ROWS = 20;

/** `width` is the number of declared columns. */
export function detectOptions(lines: TextLines, given: Options, width?: number): Options {
  const sample: Line[] = [];
  for (const line of lines) if (sample.push(line) >= SAMPLE_LINES + dialectOf(given).skipRows) break;
  const options = { ...given };

  const hint = /^sep=(.)$/.exec(sample[0]?.text ?? '');
  if (hint) options.skiprows = given.skiprows ?? '1';
  options.sep =
    given.sep ?? given.delimiter ?? hint?.[1] ?? detectSeparator(lines, sample, dialectOf(options), width);
  const dialect = dialectOf(options);
  if (dialect.hasHeader && given.skiprows === undefined) {
    const records = [...recordsOf(sample, dialect)];
    const skipRows = linesAboveHeader(lines, records);
    if (skipRows > 0) options.skiprows = String(skipRows);
    else refuseWideTitle(lines, records);
  }
  return options;
}

/** The commonest number of cells, and the share of records that have it. */
function usualWidth(records: readonly CsvRecord[]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { cells, problem } of records)
    if (!problem) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [1, 0];
  return { width, share: count / Math.max(1, records.length) };
}

function detectSeparator(
  lines: TextLines,
  sample: readonly Line[],
  dialect: Dialect,
  declared?: number,
): string {
  if (declared === 1) return ',';
  const candidates = SEPARATORS.map((separator) => ({
    separator,
    ...usualWidth([...recordsOf(sample, { ...dialect, separator })]),
  }));
  const comma = candidates[0]!;
  // Spark's default separator is kept if it fits the rows and no header suggests another.
  const fits = declared === undefined ? !dialect.hasHeader && comma.width > 1 : comma.width === declared;
  if (fits && comma.share === 1) return ',';
  const [best, next] = candidates
    .filter(({ width }) => width > 1)
    .sort(
      (a, b) =>
        b.share - a.share || Number(b.width === declared) - Number(a.width === declared) || b.width - a.width,
    );
  if (!best) return ',';
  if (next?.share !== best.share || next.width !== best.width) return best.separator;
  const both = [best, next].map(({ separator }) => JSON.stringify(separator)).join(' and ');
  throw lines.fault(1, `both ${both} split the rows evenly; set the option sep`);
}

/** The number of cells up to the last that is not empty. */
export const extentOf = (cells: readonly string[]): number =>
  cells.findLastIndex((cell) => cell.trim() !== '') + 1;

export const isFigure = (cell: string): boolean => /^\W*\d[\d\W]*$/.test(cell);

/** A title fills few cells, and is followed by a header that has a blank line above it or numbers below it. */
function linesAboveHeader(lines: TextLines, records: readonly CsvRecord[]): number {
  const { width } = usualWidth(records);
  const extent = Math.max(
    0,
    ...records.filter(({ cells }) => cells.length === width).map(({ cells }) => extentOf(cells)),
  );
  // Empty cells at the start count as filled, because pandas leaves its index columns without names.
  const filled = (cells: readonly string[]): number =>
    cells[0]?.trim() ? cells.filter((cell) => cell.trim() !== '').length : extentOf(cells);
  const index = records.findIndex(({ cells }) => filled(cells) > Math.max(1, extent / 2));
  const [last, header] = [records[index - 1], records[index]];
  if (!last || !header || index > MAX_TITLE_ROWS || width === 1) return 0;

  const hasGap = header.line > last.line + 1;
  const hasFigures = records.slice(index + 1).some(({ cells }) => cells.some(isFigure));
  if (!header.cells.some(isFigure) && (hasGap || hasFigures)) return header.line - 1;
  throw lines.fault(
    records[0]!.line,
    `it has too few names for a header; set the option skipRows to ${header.line - 1} if it is a title, or else sep`,
  );
}

/**
 * Refuses a possible title that is as wide as the table. Its signs are a blank line after it or a space after its
 * comma, and then a row of names above numbers.
 */
function refuseWideTitle(lines: TextLines, [top, next, ...rest]: readonly CsvRecord[]): void {
  if (!top || !next || !rest[0] || next.cells.some((cell) => isFigure(cell) || cell.trim() === '')) return;
  const isSpaced = ({ cells }: CsvRecord): boolean => cells.slice(1).some((cell) => cell.startsWith(' '));
  const hasGap = next.line > top.line + 1 && rest[0].line === next.line + 1;
  const hasFigures = next.cells.some((_, i) => rest.every(({ cells }) => isFigure(cells[i] ?? '')));
  if (hasFigures && (hasGap || (isSpaced(top) && !isSpaced(next))))
    throw lines.fault(
      top.line,
      `it may be a title or a header; set the option skipRows to ${next.line - 1} if it is a title, or else to 0`,
    );
}

export const isJobOutput = (path: string): boolean => /^part-\d{5}-/.test(basename(path));

/** Spark writes `part-*` files without a header unless told otherwise. pandas numbers unnamed columns from 0. */
export function isRowOfData(cells: readonly string[], path: string): boolean {
  if (isJobOutput(path)) return cells.some(isFigure);
  return cells.every(isFigure) && cells.some((cell, i) => cell !== String(i));
}
