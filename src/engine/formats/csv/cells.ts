/** Decides which records are rows of the table. Inference and reading both use this. */
import { excerpt, type TextLines } from '../text/lines.js';
import { extentOf } from './detect.js';
import type { Dialect } from './dialect.js';
import { type CsvRecord, isQuoted, recordsOf } from './records.js';
import { isLabelledTotal } from './total-rows.js';

/** The records below the header that have the table's number of columns, or that the mode accepts. */
export function* rowsOf(lines: TextLines, dialect: Dialect, width: number): Generator<CsvRecord> {
  const isAtTop = lines.start === 0;
  let isHeader = isAtTop && dialect.hasHeader;
  const records = recordsOf(lines, dialect, isAtTop ? dialect.skipRows : 0);
  for (const record of dialect.skipLastRows > 0 ? withoutLast(dialect.skipLastRows, records) : records) {
    const { cells, line, text, problem } = record;
    // After a bad quote, the start of the next row is unknown.
    if (problem) throw lines.fault(line, problem);
    const fits = cells.length === width || (cells.length > width && extentOf(cells) <= width);
    if (isHeader) isHeader = false;
    else if (dialect.skipsTotalRows && isLabelledTotal(record)) continue;
    else if (fits || dialect.mode === 'PERMISSIVE') yield record;
    else if (dialect.mode === 'FAILFAST')
      throw lines.fault(
        line,
        `the table has ${width} columns, but '${excerpt(text)}' has ${cells.length}; check the options sep, skipRows and skipLastRows, or set mode to PERMISSIVE or DROPMALFORMED`,
      );
  }
}

function* withoutLast<T>(count: number, items: Iterable<T>): Generator<T> {
  const held: T[] = [];
  let seen = 0;
  for (const item of items) {
    const slot = seen % count;
    if (seen++ >= count) yield held[slot]!;
    held[slot] = item;
  }
}

export function cellReader(index: number, dialect: Dialect): (record: CsvRecord) => string | null {
  return (record) => cellAt(record, index, dialect);
}

/** As in Spark, `""` is an empty string only if something else stands for NULL. */
function cellAt(record: CsvRecord, index: number, dialect: Dialect): string | null {
  let cell = record.cells[index];
  if (cell === undefined) return null;
  if ((dialect.trimsStart || dialect.trimsEnd) && !isQuoted(record, index, dialect)) {
    if (dialect.trimsStart) cell = cell.trimStart();
    if (dialect.trimsEnd) cell = cell.trimEnd();
  }
  if (cell === dialect.nullValue) return null;
  return cell === '' && !isQuoted(record, index, dialect) ? null : cell;
}
