/** Finds the dialect and the columns of a table of CSV files. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import type { Member } from '../../../data-type.js';
import { unsupported } from '../../../unsupported.js';
import type { Description } from '../../format.js';
import { inspect } from '../../open-file.js';
import { flagOf, partsOfKey } from '../../options.js';
import type { Options } from '../../table.js';
import { excerpt, TextLines } from '../../text/lines.js';
import { detectOptions, extentOf, isJobOutput, isRowOfData } from '../detect.js';
import { DETECTED, type Dialect, dialectOf } from '../dialect.js';
import { type CsvRecord, recordsOf } from '../records.js';
import { inferColumns } from './infer.js';
import { hasOpenQuote, isSpacedOut, usesBackslash } from './quoting-style.js';

const HEAD_RECORDS = 200;

export function checkFlat(columns: readonly Member[]): void {
  const odd = columns.find(({ type }) => 'element' in type || 'members' in type || type.kind === 'binary');
  if (odd) throw unsupported(`the ${odd.type.kind} column ${odd.name} in CSV files`);
}

export function describeCsv(
  paths: readonly string[],
  given: Options,
  declared?: readonly Member[],
): Description {
  checkFlat(declared ?? []);
  const eachFile = <T>(files: readonly string[], look: (lines: TextLines) => T): T[] =>
    files.map((path) => inspect(path, (file) => look(new TextLines(file, given))));

  const base = { ...given };
  if (given.header === DETECTED) base.header = 'true';
  if (given.escape === DETECTED) base.escape = given.quote ?? '"';
  if (given.ignoreleadingwhitespace === DETECTED) base.ignoreleadingwhitespace = 'false';
  if (given.skiptotalrows === DETECTED) base.skiptotalrows = 'false';
  const [detected = base] = eachFile(paths.slice(0, 1), (lines) =>
    detectOptions(lines, base, declared?.length),
  );
  const options = { ...detected };
  if (
    given.escape === DETECTED &&
    eachFile(paths, (lines) => usesBackslash(lines, dialectOf(options))).includes(true)
  )
    options.escape = '\\';
  if (given.ignoreleadingwhitespace === DETECTED)
    options.ignoreleadingwhitespace = String(
      eachFile(paths.slice(0, 1), (lines) => isSpacedOut(lines, dialectOf(options))).includes(true),
    );
  const dialect = dialectOf(options);

  let first: string[] | undefined;
  eachFile(paths, (lines) => {
    const head = headOf(lines, dialect);
    if (!head) return;
    first ??= head.names;
    if (given.header === DETECTED && isRowOfData(head.cells, paths[0]!))
      throw lines.fault(head.line, 'it looks like data, not like a header; set the option header');
    if (dialect.hasHeader) checkHeader(lines, head, first, declared);
    const isHeadLate = dialect.skipRows > 0 || (dialect.hasHeader && head.line > 1);
    if (!flagOf(options, 'multiLine') && (isHeadLate || hasOpenQuote(lines, dialect)))
      options.multiline = 'true';
  });
  const names = declared?.map(({ name }) => name) ?? first;
  if (names) checkColumnOptions(given, names);
  if (declared) return { options, dataColumns: declared };
  if (!first)
    return inspect(paths[0]!, () => {
      throw new Error('it has no rows from which to infer the columns');
    });

  // Every row that a job wrote is data, a ROLLUP's totals too.
  const seeksTotals = given.skiptotalrows === DETECTED && !paths.some(isJobOutput);
  return inferColumns(paths, first, options, seeksTotals);
}

function checkColumnOptions(options: Options, names: readonly string[]): void {
  for (const key of Object.keys(options)) {
    const { column } = partsOfKey(key);
    if (column !== undefined && !names.some((name) => name.toLowerCase() === column))
      throw new SqlError(`The option ${key} names no column; the columns are ${excerpt(names.join(', '))}`);
  }
}

interface Head {
  readonly line: number;
  readonly cells: readonly string[];
  readonly names: string[];
}

function headOf(lines: TextLines, dialect: Dialect): Head | undefined {
  const records: CsvRecord[] = [];
  for (const record of recordsOf(lines, dialect)) if (records.push(record) >= HEAD_RECORDS) break;
  const [top] = records;
  if (!top) return undefined;
  if (top.problem) throw lines.fault(top.line, top.problem);
  if (!dialect.hasHeader) return { ...top, names: top.cells.map((_, i) => `_c${i}`) };
  // A separator at the end of every line makes no column.
  const width = Math.max(1, ...records.map(({ cells }) => extentOf(cells)));
  const names = top.cells.slice(0, width).map((cell) => cell.trim());
  const folded = names.map((name) => name.toLowerCase());
  const isRepeated = (i: number): boolean => folded.indexOf(folded[i]!) !== folded.lastIndexOf(folded[i]!);
  return {
    ...top,
    names: names.map((name, i) => (name === '' ? `_c${i}` : isRepeated(i) ? `${name}${i}` : name)),
  };
}

/** Cells go to columns by position, so a header in another order would put them in the wrong ones. */
function checkHeader(
  lines: TextLines,
  { line, names }: Head,
  first: readonly string[],
  declared?: readonly Member[],
): void {
  const fold = (list: readonly string[]): string[] => list.map((name) => name.toLowerCase());
  const [own, wanted] = [fold(names), fold(declared?.map(({ name }) => name) ?? first)];
  const isMisplaced = own.some((name, i) => wanted.includes(name) && wanted[i] !== name);
  if (isMisplaced || (!declared && own.join() !== wanted.join()))
    throw lines.fault(
      line,
      `its header is (${excerpt(own.join(', '))}), but the table's is (${excerpt(wanted.join(', '))})`,
    );
}
