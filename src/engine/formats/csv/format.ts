import { isDatetime, typeName, type Value } from '../../data-type.js';
import type { FileFormat, ReadRequest } from '../format.js';
import { optionsOfColumn } from '../options.js';
import { excerpt, isSplittableText, TextLines } from '../text/lines.js';
import { batchesOf, type TextRow } from '../text/rows.js';
import { cellParser } from './cell-values.js';
import { cellReader, rowsOf } from './cells.js';
import { CSV_COLUMN_OPTIONS, CSV_OPTIONS, DETECTED, dialectOf } from './dialect.js';
import { describeCsv } from './schema/describe.js';
import { csvWriter } from './write.js';

export const CSV: FileFormat = {
  title: 'CSV',
  extensions: ['.csv', '.tsv'],
  options: CSV_OPTIONS,
  columnOptions: CSV_COLUMN_OPTIONS,
  defaultsByExtension: {
    header: DETECTED,
    inferschema: 'true',
    skipemptyrows: 'true',
    skiptotalrows: DETECTED,
    detectspelling: 'true',
    escape: DETECTED,
    ignoreleadingwhitespace: DETECTED,
  },
  describe: describeCsv,
  isSplittable: (path, options) => isSplittableText(path, options) && dialectOf(options).skipLastRows === 0,
  read: (file, request) =>
    batchesOf(request.columns, typedRows(new TextLines(file, request.options, request), request)),
  writer: csvWriter,
};

function* typedRows(lines: TextLines, { options, dataColumns, columns }: ReadRequest): Generator<TextRow> {
  const dialect = dialectOf(options);
  const readers = columns.map(({ name, type }) => {
    const own = optionsOfColumn(options, name);
    const index = dataColumns.findIndex((column) => column.name === name);
    return { name, type, cellOf: cellReader(index, dialectOf(own)), parse: cellParser(type, own) };
  });
  for (const record of rowsOf(lines, dialect, dataColumns.length)) {
    const values: Value[] = [];
    for (const { name, type, cellOf, parse } of readers) {
      const cell = cellOf(record);
      const value = cell === null ? null : parse(cell);
      if (value === null && cell?.trim() && dialect.mode !== 'PERMISSIVE') {
        if (dialect.mode === 'DROPMALFORMED') break;
        const pattern = isDatetime(type) ? `${type.kind.replace('_ntz', 'NTZ')}Format, ` : '';
        throw lines.fault(
          record.line,
          `'${excerpt(cell)}' in the column ${name} is not ${typeName(type)}; check the options ${pattern}header, nullValue and mode`,
        );
      }
      values.push(value);
    }
    if (values.length === readers.length) yield { values, size: record.text.length };
  }
}
