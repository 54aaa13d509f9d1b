import { shorten } from '../../base/format.js';
import { oneLine, styled } from './style.js';

const MAX_CELL_LENGTH = 200;
/** Values of these types can arrive as strings, so that no digit is lost. */
const NUMERIC_TYPE = /^(decimal|bigint|float|double)/;

/** Columns under a ruled heading. A column of numbers is aligned to the right, as is one whose SQL type is numeric. */
export function renderTable(
  columns: readonly string[],
  rows: readonly (readonly unknown[])[],
  types: readonly string[] = [],
): string {
  const cells = [columns, ...rows].map((row) => row.map(cellText));
  const layout = columns.map((_, i) => ({
    width: cells.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0),
    numeric:
      NUMERIC_TYPE.test(types[i] ?? '') ||
      (rows.length > 0 && rows.every((row) => typeof row[i] === 'number' || row[i] === null)),
  }));
  const [heading = '', ...body] = cells.map((row) =>
    layout
      .map(({ width, numeric }, i) => (numeric ? row[i]?.padStart(width) : row[i]?.padEnd(width)))
      .join('  ')
      .trimEnd(),
  );
  const rule = layout.map(({ width }) => '─'.repeat(width)).join('  ');
  return [styled('bold', heading), styled('dim', rule), ...body].join('\n');
}

/** A value on one line, shortened if it is long. */
export function cellText(value: unknown): string {
  if (value === null) return 'NULL';
  return oneLine(shorten(typeof value === 'string' ? value : JSON.stringify(value), MAX_CELL_LENGTH));
}
