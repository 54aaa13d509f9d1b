/** What the text formats share: rows into batches, and lines into a file. */
import { gzipSync } from 'node:zlib';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { ColumnBuilder } from '../../columns/builder.js';
import { type Batch, BATCH_ROWS, valueAt } from '../../columns/column.js';
import { BATCH_BYTES } from '../../columns/slice.js';
import type { Member, Value } from '../../data-type.js';
import type { FileWriter } from '../format.js';
import { choiceOf } from '../options.js';
import type { Options } from '../table.js';

export interface TextRow {
  readonly values: readonly Value[];
  /** The length of its text. */
  readonly size: number;
}

export function* batchesOf(columns: readonly Member[], rows: Iterable<TextRow>): Generator<Batch> {
  const start = (): ColumnBuilder[] => columns.map(({ type }) => new ColumnBuilder(type));
  let [builders, length, bytes] = [start(), 0, 0];
  for (const { values, size } of rows) {
    for (let i = 0; i < builders.length; i++) builders[i]!.push(values[i]!);
    bytes += size;
    if (++length < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    yield { length, columns: builders.map((builder) => builder.finish()) };
    [builders, length, bytes] = [start(), 0, 0];
  }
  if (length > 0) yield { length, columns: builders.map((builder) => builder.finish()) };
}

const FLUSH_LENGTH = 2 ** 20;

export function lineWriter(
  extension: string,
  options: Options,
  lineOf: (values: readonly Value[]) => string,
  header?: string,
): FileWriter {
  const encoding = options.encoding ?? options.charset ?? 'UTF-8';
  if (!/^utf-?8$/i.test(encoding))
    throw new SqlError(`The bundled engine writes only UTF-8, not ${encoding}`);
  const isGzip = choiceOf(options, 'compression', ['none', 'uncompressed', 'gzip']) === 'gzip';
  return {
    extension: isGzip ? `${extension}.gz` : extension,
    open(emit) {
      let text = header === undefined ? '' : `${header}\n`;
      const flush = (): void => {
        // Gzip files can be joined end to end.
        emit(isGzip ? gzipSync(text) : Buffer.from(text));
        text = '';
      };
      return {
        add({ length, columns }) {
          for (let row = 0; row < length; row++) {
            text += `${lineOf(columns.map((column) => valueAt(column, row)))}\n`;
            if (text.length >= FLUSH_LENGTH) flush();
          }
        },
        end: flush,
      };
    },
  };
}
