/** Arrow IPC, in its file form (also known as Feather) and its stream form. */
import type * as Arrow from 'apache-arrow';
import type * as Lz4 from 'lz4-napi';
import type * as Zstd from 'zstd-napi';
import { loadArrow, sinkOf, toRecordBatch } from '../../columns/arrow.js';
import { batchOf } from '../../columns/builder.js';
import { type Batch, BATCH_ROWS } from '../../columns/column.js';
import { fromArrowData, fromArrowType } from '../../columns/from-arrow.js';
import { batchLength, slice } from '../../columns/slice.js';
import { type Member, STRING } from '../../data-type.js';
import { library } from '../../lazy-library.js';
import { constantColumn, indexOfName, mergeColumns } from '../conform.js';
import type { Emit, Encoder, FileFormat, ReadRequest } from '../format.js';
import { inspect, type OpenFile } from '../open-file.js';

const lz4 = library<typeof Lz4>('lz4-napi');
const zstd = library<typeof Zstd>('zstd-napi');

const CHUNK_BYTES = 2 ** 20;
const FILE_END = Buffer.from('ARROW1');
const STREAM_END = Buffer.from([255, 255, 255, 255, 0, 0, 0, 0]);

export const ARROW: FileFormat = {
  title: 'Arrow',
  extensions: ['.arrow', '.arrows', '.feather', '.ipc'],
  options: [],
  describe(paths, options, declared) {
    const merge = (known: Member[], path: string): Member[] =>
      inspect(path, (file) => mergeColumns(known, columnsOf(file)));
    return { options, dataColumns: declared ?? paths.reduce(merge, []) };
  },
  isSplittable: () => false,
  read,
  writer: (columns) => ({ extension: '.arrow', open: (emit) => encoder(columns, emit) }),
};

function openReader(file: OpenFile): Arrow.RecordBatchReader {
  // Arrow reads a stream that is truncated between two batches as if it were complete.
  const tail = file.read(Math.max(0, file.size - 8), Math.min(8, file.size));
  const isStream = tail.equals(STREAM_END);
  if (!isStream && !tail.subarray(2).equals(FILE_END))
    throw new Error('it is not an Arrow file, or it is cut short');

  const { compressionRegistry, CompressionType, RecordBatchReader } = loadArrow();
  const register = (type: Arrow.CompressionType, decode: (bytes: Buffer) => Uint8Array): void => {
    if (!compressionRegistry.get(type))
      compressionRegistry.set(type, { decode: (bytes) => new Uint8Array(decode(Buffer.from(bytes))) });
  };
  register(CompressionType.LZ4_FRAME, (bytes) => lz4().decompressFrameSync(bytes));
  register(CompressionType.ZSTD, (bytes) => zstd().decompress(bytes));
  return RecordBatchReader.from(isStream ? chunksOf(file) : [file.read(0, file.size)]).open();
}

function* chunksOf(file: OpenFile): Generator<Uint8Array> {
  for (let at = 0; at < file.size; at += CHUNK_BYTES)
    yield file.read(at, Math.min(CHUNK_BYTES, file.size - at));
}

/** A column that the engine has no type for fails only the queries that read it. */
function columnsOf(file: OpenFile): Member[] {
  return openReader(file).schema.fields.map(({ name, type }) => ({
    name,
    type: fromArrowType(type as Arrow.DataType) ?? STRING,
  }));
}

function* read(file: OpenFile, request: ReadRequest): Generator<Batch> {
  for (const { schema, data, numRows } of openReader(file)) {
    if (numRows === 0) continue;
    const columns = request.columns.map(({ name, type }) => {
      const stored = data.children[indexOfName(schema.fields, name)];
      if (!stored) return constantColumn(type, null, numRows);
      const own = fromArrowType(stored.type);
      if (!own)
        throw new Error(
          `the column ${name} holds ${loadArrow().Type[stored.typeId]}, which the bundled engine does not support`,
        );
      return fromArrowData(stored, own);
    });
    for (let start = 0; start < numRows;) {
      const length = Math.min(
        numRows - start,
        BATCH_ROWS,
        ...columns.map((column) => batchLength(column, start)),
      );
      yield { length, columns: columns.map((column) => slice(column, start, start + length)) };
      start += length;
    }
  }
}

function encoder(columns: readonly Member[], emit: Emit): Encoder {
  const names = columns.map(({ name }) => name);
  const { schema } = toRecordBatch(
    names,
    batchOf(
      columns.map(({ type }) => type),
      [],
    ),
  );
  const writer = new (loadArrow().RecordBatchFileWriter)().reset(sinkOf(emit), schema);
  return {
    add(batch) {
      writer.write(toRecordBatch(names, batch));
    },
    end() {
      writer.finish();
    },
  };
}
