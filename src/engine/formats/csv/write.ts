import { SqlError } from '../../../spark/sql/sql-error.js';
import type { Member, Value } from '../../data-type.js';
import type { FileWriter } from '../format.js';
import { flagOf, optionsOfColumn } from '../options.js';
import type { Options } from '../table.js';
import { lineWriter } from '../text/rows.js';
import { cellFormatter } from './cell-values.js';
import { dialectOf } from './dialect.js';
import { literally } from './records.js';
import { checkFlat } from './schema/describe.js';

export function csvWriter(columns: readonly Member[], options: Options): FileWriter {
  checkFlat(columns);
  const dialect = dialectOf(options);
  const { separator, quote, escape, comment, hasHeader, trimsStart, trimsEnd } = dialect;
  if (dialect.skipRows > 0)
    throw new SqlError('Cannot write to a CSV table whose files have lines above the header');
  if (dialect.skipLastRows > 0 || dialect.skipsTotalRows)
    throw new SqlError('Cannot write to a CSV table whose files have totals or other lines below the rows');
  const quotesAll = flagOf(options, 'quoteAll');
  const special = new RegExp(`[\\r\\n${literally(separator + quote + comment)}]|^\\s|\\s$|^$`);
  const escaped = new RegExp(`[${literally(quote + escape)}]`, 'g');

  const cellOf = (whole: string): string => {
    const started = trimsStart ? whole.trimStart() : whole;
    const text = trimsEnd ? started.trimEnd() : started;
    if (!quotesAll && !special.test(text)) return text;
    if (quote === '')
      throw new SqlError(`Cannot write '${text.slice(0, 60)}' to CSV without a quote character`);
    return quote + text.replace(escaped, (found) => escape + found) + quote;
  };
  const formatters = columns.map(({ name, type }) => {
    const own = optionsOfColumn(options, name);
    const [format, { nullValue }] = [cellFormatter(type, own), dialectOf(own)];
    return (value: Value) => (value === null ? nullValue : cellOf(format(value)));
  });
  const lineOf = (values: readonly Value[]): string => {
    const line = values.map((value, i) => formatters[i]!(value)).join(separator);
    if (line === '')
      throw new SqlError(
        'A NULL in a CSV file of one column is a blank line, which readers skip; set the option nullValue',
      );
    return line;
  };
  const header = hasHeader ? columns.map(({ name }) => cellOf(name)).join(separator) : undefined;
  return lineWriter('.csv', options, lineOf, header);
}
