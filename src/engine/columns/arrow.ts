import { createRequire } from 'node:module';
import type * as Arrow from 'apache-arrow';
import { allValid, type Batch, type Column, setNull } from './column.js';

/** Wraps a batch's buffers as an Arrow table. Only booleans are copied. */
export function toArrowTable(names: readonly string[], { length, columns }: Batch): Arrow.Table {
  const arrow = loadArrow();
  const children = columns.map((column) => toData(arrow, column));
  const fields = children.map(({ type }, i) => new arrow.Field(names[i]!, type, true));
  const data = arrow.makeData({ type: new arrow.Struct(fields), length, children });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

/**
 * Loading Arrow takes longer than a small query, so only those who ask for a table pay for it. It must
 * be the ES module, as a table made by the CommonJS copy is foreign to the classes that a caller imports.
 */
function loadArrow(): typeof Arrow {
  const require = createRequire(import.meta.url);
  return require(require.resolve('apache-arrow').replace(/\.js$/, '.mjs')) as typeof Arrow;
}

function toData(arrow: typeof Arrow, column: Column): Arrow.Data {
  const { length, values, validity: nullBitmap, offsets: valueOffsets } = column;
  const common = { length, nullBitmap };
  switch (column.type.kind) {
    case 'void':
      return arrow.makeData({ type: new arrow.Null(), length });
    case 'boolean': {
      const data = allValid(length);
      for (let row = 0; row < length; row++) if (values[row] === 0) setNull(data, row);
      return arrow.makeData({ ...common, type: new arrow.Bool(), data });
    }
    case 'int':
      return arrow.makeData({ ...common, type: new arrow.Int32(), data: values as Int32Array });
    case 'bigint':
      return arrow.makeData({ ...common, type: new arrow.Int64(), data: values as BigInt64Array });
    case 'double':
      return arrow.makeData({ ...common, type: new arrow.Float64(), data: values as Float64Array });
    case 'string':
      return arrow.makeData({ ...common, type: new arrow.Utf8(), valueOffsets, data: values as Uint8Array });
    case 'array': {
      const child = toData(arrow, column.elements!);
      const type = new arrow.List(new arrow.Field('element', child.type, true));
      return arrow.makeData({ ...common, type, valueOffsets, child });
    }
  }
}
