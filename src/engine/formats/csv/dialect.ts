import { SqlError } from '../../../spark/sql/sql-error.js';
import { choiceOf, flagOf } from '../options.js';
import type { Options } from '../table.js';
import { PATTERN_OPTIONS } from '../text/values.js';

export const CSV_OPTIONS = [
  ...['header', 'sep', 'delimiter', 'quote', 'escape', 'quoteAll', 'comment', 'nullValue', 'inferSchema'],
  ...['encoding', 'charset', 'multiLine', 'mode', 'compression', ...PATTERN_OPTIONS],
  ...['ignoreLeadingWhiteSpace', 'ignoreTrailingWhiteSpace', 'skipRows', 'skipEmptyRows'],
  ...['skipLastRows', 'skipTotalRows', 'decimalMark', 'detectSpelling'],
];

export const CSV_COLUMN_OPTIONS = ['nullValue', 'decimalMark', 'detectSpelling', ...PATTERN_OPTIONS];

/**
 * The value of `header`, `escape`, `ignoreLeadingWhiteSpace` or `skipTotalRows` that asks for detection from the
 * file.
 */
export const DETECTED = 'auto';

export interface Dialect {
  readonly separator: string;
  /** Empty if nothing is quoted. */
  readonly quote: string;
  readonly escape: string;
  readonly comment: string;
  readonly nullValue: string;
  readonly hasHeader: boolean;
  /** The lines above the header. */
  readonly skipRows: number;
  /** Whether a row that holds only separators is skipped. */
  readonly skipsEmptyRows: boolean;
  /** The rows at the end of each file that are no part of the table. */
  readonly skipLastRows: number;
  readonly skipsTotalRows: boolean;
  readonly trimsStart: boolean;
  readonly trimsEnd: boolean;
  readonly mode: 'FAILFAST' | 'PERMISSIVE' | 'DROPMALFORMED';
}

export function dialectOf(options: Options): Dialect {
  const character = (name: string, fallback: string): string => {
    const text = options[name] ?? fallback;
    if (text.length > 1) throw new SqlError(`The option ${name} must be one character, not '${text}'`);
    return text === '\0' ? '' : text;
  };
  const quote = character('quote', '"');
  const separator = (options.sep ?? options.delimiter ?? ',').replaceAll('\\t', '\t');
  if (!/^[^\r\n"]+$/.test(separator) || separator === quote)
    throw new SqlError('The option sep cannot be empty, a quote or a line end');
  const count = (name: string): number => {
    const text = options[name.toLowerCase()] ?? '0';
    if (/^\d+$/.test(text)) return Number(text);
    throw new SqlError(`The option ${name} must be a whole number, not '${text}'`);
  };
  return {
    separator,
    quote,
    escape: character('escape', '\\') || quote,
    comment: character('comment', ''),
    nullValue: options.nullvalue ?? '',
    hasHeader: flagOf(options, 'header') ?? false,
    skipRows: count('skipRows'),
    skipsEmptyRows: flagOf(options, 'skipEmptyRows') ?? false,
    skipLastRows: count('skipLastRows'),
    skipsTotalRows: flagOf(options, 'skipTotalRows') ?? false,
    trimsStart: flagOf(options, 'ignoreLeadingWhiteSpace') ?? false,
    trimsEnd: flagOf(options, 'ignoreTrailingWhiteSpace') ?? false,
    mode: choiceOf(options, 'mode', ['FAILFAST', 'PERMISSIVE', 'DROPMALFORMED']) ?? 'FAILFAST',
  };
}
