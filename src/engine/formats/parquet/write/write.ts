import type * as Wasm from 'parquet-wasm/node';
import { toIpc, toRecordBatch } from '../../../columns/arrow.js';
import { batchOf } from '../../../columns/builder.js';
import { type Batch, type Column, isValid } from '../../../columns/column.js';
import { hashRows } from '../../../columns/murmur3.js';
import { bytesOf } from '../../../columns/slice.js';
import type { DataType, Member } from '../../../data-type.js';
import { library } from '../../../lazy-library.js';
import { unsupported } from '../../../unsupported.js';
import type { Emit, Encoder, FileWriter } from '../../format.js';
import { choiceOf } from '../../options.js';
import type { Options } from '../../table.js';
import { Splice } from './splice.js';

const wasm = library<typeof Wasm>('parquet-wasm/node');

/** A row group ends once its rows take this much memory, or less under a small memory limit. */
const ROW_GROUP_BYTES = 64 * 2 ** 20;
const LEAST_ROW_GROUP_BYTES = 4 * 2 ** 20;
/** The rows of a page, in Spark's writer. */
const PAGE_ROWS = 20_000;

const CODECS = {
  snappy: { codec: 'SNAPPY', extension: '.snappy.parquet' },
  zstd: { codec: 'ZSTD', extension: '.zstd.parquet' },
  gzip: { codec: 'GZIP', extension: '.gz.parquet' },
  lz4_raw: { codec: 'LZ4_RAW', extension: '.lz4raw.parquet' },
  none: { codec: 'UNCOMPRESSED', extension: '.parquet' },
  uncompressed: { codec: 'UNCOMPRESSED', extension: '.parquet' },
} as const;

type Codec = keyof typeof Wasm.Compression;

export function parquetWriter(columns: readonly Member[], options: Options): FileWriter {
  const odd = columns.find(({ type }) => !isStorable(type));
  if (odd) throw unsupported(`intervals and empty structs in Parquet files (column ${odd.name})`);
  const names = Object.keys(CODECS) as (keyof typeof CODECS)[];
  const { codec, extension } = CODECS[choiceOf(options, 'compression', names) ?? 'snappy'];
  return {
    extension,
    open: (emit, memoryLimit) => encoder(columns, codec, emit, rowGroupBytes(memoryLimit)),
  };
}

/** Encoding a row group copies it several times. */
const rowGroupBytes = (memoryLimit: number): number =>
  Math.min(ROW_GROUP_BYTES, Math.max(LEAST_ROW_GROUP_BYTES, memoryLimit / 4));

function isStorable(type: DataType): boolean {
  if (type.kind === 'struct') return type.members.length > 0 && type.members.every((m) => isStorable(m.type));
  return 'element' in type ? isStorable(type.element) : type.kind !== 'interval';
}

function encoder(columns: readonly Member[], codec: Codec, emit: Emit, groupBytes: number): Encoder {
  const file = new Splice(emit);
  let [pending, bytes]: [Batch[], number] = [[], 0];
  const flush = (): void => {
    file.append(encode(columns, pending, codec));
    [pending, bytes] = [[], 0];
  };
  return {
    add(batch) {
      pending.push(batch);
      for (const column of batch.columns) bytes += bytesOf(column);
      if (bytes >= groupBytes) flush();
    },
    end() {
      if (file.isEmpty && pending.length === 0)
        pending.push(
          batchOf(
            columns.map(({ type }) => type),
            [],
          ),
        );
      if (pending.length > 0) flush();
      file.end();
    },
  };
}

function encode(columns: readonly Member[], batches: readonly Batch[], codec: Codec): Buffer {
  const { Compression, EnabledStatistics, Table, WriterPropertiesBuilder, writeParquet } = wasm();
  const names = columns.map(({ name }) => name);
  const stream = toIpc(
    batches.map((batch) => toRecordBatch(names, batch)),
    'Stream',
  );
  let properties = new WriterPropertiesBuilder()
    .setCompression(Compression[codec])
    .setStatisticsEnabled(EnabledStatistics.Chunk)
    .setMaxRowGroupSize(ROW_GROUP_BYTES);
  names.forEach((name, i) => {
    properties = properties.setColumnDictionaryEnabled(
      name,
      suitsDictionary(batches.map((batch) => batch.columns[i]!)),
    );
  });
  const bytes = writeParquet(Table.fromIPCStream(stream), properties.build());
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Spark's writer drops a dictionary that does not shrink the first page. parquet-wasm would keep it. */
function suitsDictionary(parts: readonly Column[]): boolean {
  const seen = new Set<number>();
  let [rows, values, plainBytes, dictionaryBytes] = [0, 0, 0, 0];
  for (const part of parts) {
    if (part.elements ?? part.members) return true;
    if (rows >= PAGE_ROWS) break;
    const hashes = hashRows({ length: part.length, columns: [part] });
    for (let row = 0; row < part.length && rows < PAGE_ROWS; row++, rows++) {
      if (!isValid(part, row)) continue;
      const size = bytesOf(part, row, row + 1);
      if (!seen.has(hashes[row]!)) dictionaryBytes += size;
      seen.add(hashes[row]!);
      plainBytes += size;
      values++;
    }
  }
  return dictionaryBytes + (values * (32 - Math.clz32(seen.size - 1))) / 8 < plainBytes;
}
