/** From the engine's columns to Arrow's. Buffers are shared wherever the two layouts agree. */
import { createRequire } from 'node:module';
import type * as Arrow from 'apache-arrow';
import { countsMonths, type DataType } from '../data-type.js';
import { allValid, type Batch, type Column, setNull } from './column.js';
import { decimalWords } from './decimal-words.js';

let loaded: typeof Arrow | undefined;

/**
 * Loading Arrow takes longer than a small query, so it loads on first use. The main thread gets the ES module,
 * because a table made by the CommonJS copy is not an instance of the classes that callers import. Workers must not
 * require() an ES module, and they never return a table to a caller.
 */
export function loadArrow(): typeof Arrow {
  if (loaded) return loaded;
  const require = createRequire(import.meta.url);
  const commonJs = require.resolve('apache-arrow');
  const path = process.features.require_module ? commonJs.replace(/\.js$/, '.mjs') : commonJs;
  return (loaded = require(path) as typeof Arrow);
}

/** Arrow's own sink holds everything until the end, and then merges the bytes of columns that share their memory. */
export function sinkOf(emit: (bytes: Uint8Array) => void): Arrow.AsyncByteQueue {
  return new (class extends loadArrow().AsyncByteQueue {
    override write(bytes: Uint8Array): void {
      emit(bytes);
    }
  })();
}

export function toIpc(
  content: Arrow.Table | readonly Arrow.RecordBatch[],
  layout: 'File' | 'Stream',
): Buffer {
  const chunks: Uint8Array[] = [];
  const writer = new (loadArrow()[`RecordBatch${layout}Writer`])();
  writer.reset(sinkOf((bytes) => chunks.push(bytes))).writeAll(content);
  return Buffer.concat(chunks);
}

export function toArrowTable(names: readonly string[], batch: Batch): Arrow.Table {
  return new (loadArrow().Table)(toRecordBatch(names, batch));
}

export function toRecordBatch(names: readonly string[], { length, columns }: Batch): Arrow.RecordBatch {
  const arrow = loadArrow();
  const children = columns.map((column) => toData(column, arrowType(column.type)));
  const fields = children.map(({ type }, i) => new arrow.Field(names[i]!, type, true));
  const data = arrow.makeData({ type: new arrow.Struct(fields), length, children });
  return new arrow.RecordBatch(new arrow.Schema(fields), data);
}

function arrowType(type: DataType): Arrow.DataType {
  const arrow = loadArrow();
  const field = (name: string, of: DataType, nullable = true): Arrow.Field =>
    new arrow.Field(name, arrowType(of), nullable);
  switch (type.kind) {
    case 'void':
      return new arrow.Null();
    case 'boolean':
      return new arrow.Bool();
    case 'tinyint':
      return new arrow.Int8();
    case 'smallint':
      return new arrow.Int16();
    case 'int':
      return new arrow.Int32();
    case 'bigint':
      return new arrow.Int64();
    case 'float':
      return new arrow.Float32();
    case 'double':
      return new arrow.Float64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'string':
      return new arrow.Utf8();
    case 'binary':
      return new arrow.Binary();
    case 'date':
      return new arrow.DateDay();
    case 'timestamp':
      return new arrow.TimestampMicrosecond('UTC');
    case 'timestamp_ntz':
      return new arrow.TimestampMicrosecond();
    case 'interval':
      return countsMonths(type) ? new arrow.IntervalYearMonth() : new arrow.DurationMicrosecond();
    case 'array':
      return new arrow.List(field('element', type.element));
    case 'struct':
      return new arrow.Struct(type.members.map((member) => field(member.name, member.type)));
    case 'map': {
      const [key, value] = type.element.members;
      const entry = new arrow.Struct([field('key', key!.type, false), field('value', value!.type)]);
      return new arrow.Map_(new arrow.Field('key_value', entry as never, false));
    }
  }
}

function toData(column: Column, type: Arrow.DataType): Arrow.Data {
  const { length, validity, offsets, elements, members } = column;
  const arrow = loadArrow();
  if (column.type.kind === 'void') return arrow.makeData({ type: new arrow.Null(), length });
  const children = (elements ? [elements] : (members ?? [])).map((child, i) =>
    toData(child, type.children[i]!.type as Arrow.DataType),
  );
  const buffers = [offsets, children.length > 0 ? undefined : arrowValues(column), validity];
  // A count of -1 leaves it to Arrow to count the NULLs.
  return new arrow.Data(type, 0, length, validity ? -1 : 0, buffers as never, children);
}

function arrowValues(column: Column): ArrayBufferView {
  const { type, length, values } = column;
  switch (type.kind) {
    case 'boolean': {
      const bits = allValid(length);
      for (let row = 0; row < length; row++) if (values[row] === 0) setNull(bits, row);
      return bits;
    }
    case 'tinyint':
      return new Int8Array(values as Int32Array);
    case 'smallint':
      return new Int16Array(values as Int32Array);
    case 'float':
      return new Float32Array(values as Float64Array);
    case 'decimal':
      return decimalWords(column);
    default:
      return type.kind === 'interval' && countsMonths(type)
        ? Int32Array.from(values as BigInt64Array, Number)
        : values;
  }
}
