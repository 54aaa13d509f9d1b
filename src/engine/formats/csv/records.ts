/** From lines to records. papaparse gets one record at a time, as it would merge rows whose line ends differ. */
import type * as Papa from 'papaparse';
import { library } from '../../lazy-library.js';
import { type Line, MAX_LINE_LENGTH } from '../text/lines.js';
import type { Dialect } from './dialect.js';

const papa = library<typeof Papa>('papaparse');

export interface CsvRecord {
  readonly cells: string[];
  /** The number of its first line. */
  readonly line: number;
  readonly text: string;
  /** What is wrong with its quotes. */
  readonly problem?: string;
}

const UNCLOSED = 'a quote opens and never closes; check the options quote, escape and multiLine';
const STRAY = `text follows a closing quote; check the options sep and escape, or set quote to '' if quotes are plain text`;

export const literally = (text: string): string => text.replace(/\W/g, '\\$&');

export function* recordsOf(
  lines: Iterable<Line>,
  dialect: Dialect,
  skipRows = dialect.skipRows,
): Generator<CsvRecord> {
  const { quote, comment, separator } = dialect;
  const parse = quotedParser(dialect);
  let open: { text: string; line: number } | undefined;
  for (const { text: own, ending, number } of lines) {
    let record: CsvRecord | undefined;
    if (open) {
      open.text += own;
      if (mayClose(own, dialect)) record = parse(open.text, open.line);
      if (open.text.length > MAX_LINE_LENGTH) break;
    } else if (number <= skipRows || (comment !== '' && own.startsWith(comment))) continue;
    else if (own.trim() === '' && !own.includes(separator)) continue;
    else if (quote !== '' && own.includes(quote)) record = parse(own, number);
    else record = { cells: own.split(separator), line: number, text: own };

    if (!record || record.problem === UNCLOSED) (open ??= { text: own, line: number }).text += ending;
    else {
      open = undefined;
      if (!dialect.skipsEmptyRows || record.cells.some((cell) => cell.trim() !== '')) yield record;
    }
  }
  if (open) yield { ...open, cells: [], problem: UNCLOSED };
}

/**
 * Whether a line inside a quoted cell has a quote that is not doubled. This avoids parsing a long cell again for each
 * of its lines.
 */
function mayClose(text: string, { quote, escape }: Dialect): boolean {
  return (escape === quote ? text.replaceAll(quote + quote, '') : text).includes(quote);
}

function quotedParser(dialect: Dialect): (text: string, line: number) => CsvRecord {
  const { separator, quote, escape, trimsStart } = dialect;
  const [s, q, e] = [literally(separator), literally(quote), literally(escape)];
  const inside = escape === quote ? `[^${q}]+|${q}${q}` : `[^${q}${e}]+|${e}[^]|${q}${q}`;
  const quoted = new RegExp(`(?<=^|${s})${trimsStart ? ' *' : ''}${q}((?:${inside})*)`, 'g');
  const escaped = new RegExp(`${e}([${q}${e}])`, 'g');
  // papaparse knows neither an escaped escape nor a space before a quote, so cells are rewritten without them.
  const plain = (text: string): string =>
    text.replace(
      quoted,
      (_, inner: string) =>
        quote + inner.replace(escaped, (_, kept: string) => (kept === quote ? quote + quote : kept)),
    );
  let parser: Papa.Parser | undefined;

  return (raw, line) => {
    parser ??= new (papa().Parser)({ delimiter: separator, quoteChar: quote, newline: '\n' });
    const text = trimsStart || (escape !== quote && raw.includes(escape)) ? plain(raw) : raw;
    const { data, errors } = parser.parse(`${text}\n`, 0, false) as Papa.ParseResult<string[]>;
    const problem = errors[0] && (errors[0].code === 'MissingQuotes' ? UNCLOSED : STRAY);
    return { cells: data[0]!, line, text, problem };
  };
}

export function isQuoted({ cells, text }: CsvRecord, index: number, { separator, quote }: Dialect): boolean {
  let at = 0;
  for (const cell of cells.slice(0, index)) {
    const length = text[at] === quote ? cell.length + cell.split(quote).length + 1 : cell.length;
    at = text.indexOf(separator, at + length) + separator.length;
  }
  return quote !== '' && text[at] === quote;
}
