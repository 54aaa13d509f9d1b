/** The types of a CSV table's columns, from all of its rows, with the options that their cells call for. */
import { type DataType, DOUBLE, STRING, VOID } from '../../../data-type.js';
import type { Description } from '../../format.js';
import { inspect } from '../../open-file.js';
import { flagOf, optionsOfColumn } from '../../options.js';
import type { Options } from '../../table.js';
import { mergeInferred } from '../../text/infer-type.js';
import { TextLines } from '../../text/lines.js';
import { patternOf } from '../../text/values.js';
import { cellTyper } from '../cell-values.js';
import { cellReader, rowsOf } from '../cells.js';
import { isJobOutput } from '../detect.js';
import { dialectOf } from '../dialect.js';
import type { CsvRecord } from '../records.js';
import { isLabelledTotal, TotalsSearch } from '../total-rows.js';
import { ColumnSpelling } from './column-spelling.js';
import { spellingFamilies, withGivenFirst } from './spellings.js';

interface Column {
  readonly name: string;
  readonly options: Options;
  readonly cellOf: (record: CsvRecord) => string | null;
  type: DataType;
}

export function inferColumns(
  paths: readonly string[],
  names: readonly string[],
  given: Options,
  seeksTotals: boolean,
): Description {
  const infers = flagOf(given, 'inferSchema') ?? false;
  const columns = names.map((name, index): Column => {
    const options = optionsOfColumn(given, name);
    return { name, options, cellOf: cellReader(index, dialectOf(options)), type: infers ? VOID : STRING };
  });
  const options = { ...given };
  if ((infers || seeksTotals) && inferTypes(paths, columns, given, seeksTotals))
    options.skiptotalrows = 'true';
  if (infers) Object.assign(options, settleSpellings(paths, columns, options));
  return {
    options,
    dataColumns: columns.map(({ name, type }) => ({ name, type: type === VOID ? STRING : type })),
  };
}

/** Gives each column the type that Spark would, and tells whether some file ends in a row of totals. */
function inferTypes(
  paths: readonly string[],
  columns: readonly Column[],
  options: Options,
  seeksTotals: boolean,
): boolean {
  const typers = columns.map((column) => cellTyper(column.options));
  const endsInTotals = paths.map((path) =>
    inspect(path, (file) => {
      const lines = new TextLines(file, options);
      const rows = (): Iterable<CsvRecord> => rowsOf(lines, dialectOf(options), columns.length);
      const totals = new TotalsSearch();
      for (const record of rows()) {
        if (seeksTotals && !totals.admits(record)) continue;
        for (let i = 0; i < columns.length; i++) {
          const column = columns[i]!;
          const cell = column.type === STRING ? null : column.cellOf(record)?.trim();
          if (cell) column.type = mergeInferred(column.type, typers[i]!(cell));
        }
      }
      return totals.conclude(lines, rows);
    }),
  );
  return endsInTotals.includes(true);
}

/**
 * Retypes the columns that hold numbers or dates in a spelling that Spark does not read, and returns the options that
 * read them. Reading stops once no column is ambiguous, which for most files is within a few rows.
 */
function settleSpellings(paths: readonly string[], columns: readonly Column[], options: Options): Options {
  const isDoubtful = ({ type, options: own }: Column): boolean =>
    flagOf(own, 'detectSpelling') === true && (type === STRING || (type === DOUBLE && !own.decimalmark));
  const doubtful = columns.filter(isDoubtful);
  if (doubtful.length === 0) return {};
  const dialect = dialectOf(options);
  const families = spellingFamilies();
  const searches = doubtful.map((column) => ({
    column,
    found: new ColumnSpelling(column.name, withGivenFirst(families, column.options), dialect.separator),
  }));
  const isOpen = ({ column, found }: (typeof searches)[number]): boolean =>
    column.type === DOUBLE ? found.decimalMark !== '.' : !found.isText;

  let open = searches;
  for (const path of paths) {
    if (open.length === 0) break;
    const isFromJob = isJobOutput(path);
    inspect(path, (file) => {
      for (const record of rowsOf(new TextLines(file, options), dialect, columns.length)) {
        const isDeliberate = isFromJob || isLabelledTotal(record);
        for (const { column, found } of open) {
          const text = column.cellOf(record);
          if (text?.trim()) found.see({ text, path, line: record.line, isDeliberate });
        }
        open = open.filter(isOpen);
        if (open.length === 0) break;
      }
    });
  }

  // Spreadsheets that write a decimal comma separate their cells with semicolons.
  const marks = searches.map(({ found }) => found.decimalMark);
  const suspectsCommas = marks.includes(',') || (dialect.separator === ';' && !marks.includes('.'));
  const detected: Record<string, string> = {};
  for (const { column, found } of searches) {
    const settled = found.settle(suspectsCommas);
    if (!settled || column.type === DOUBLE) continue;
    // As on Spark, an ISO date is text where an option names another pattern.
    const { type, options: own } = settled;
    if (patternOf(type, column.options) !== undefined && patternOf(type, own) === undefined) continue;
    column.type = type;
    for (const [key, value] of Object.entries(own)) detected[`${key}.${column.name.toLowerCase()}`] = value;
  }
  return detected;
}
