import type { Table } from 'apache-arrow';
import { toArrowTable } from './columns/arrow.js';
import { type Batch, valueAt } from './columns/column.js';
import { concatenate } from './columns/gather.js';
import { type DataType, typeName, type Value } from './data-type.js';
import { timestampText } from './values/datetime/text.js';
import { shortestFloat, toText } from './values/to-text.js';

export type JsonValue = null | boolean | number | string | JsonValue[];

export interface QueryResult {
  readonly columns: string[];
  /** Each column's type as Spark spells it, such as `decimal(10,2)`. */
  readonly types: string[];
  readonly rowCount: number;
  /**
   * The rows in order, a few thousand at a time.
   * What JSON has no exact number for is a string: a DECIMAL, a BIGINT beyond 2^53, NaN and the infinities.
   * Dates and timestamps are in ISO 8601, and BINARY in base64. A struct is an array, and a map an array of pairs.
   */
  readonly pieces: () => Generator<JsonValue[][]>;
  /** All the pieces at once, for a result that is known to be small. */
  rows(): JsonValue[][];
  /** The plan as it finally ran, in Spark's text. */
  explain(): string;
  toArrow(): Table;
  /** Removes the files of a result that was kept on disk. */
  readonly release: () => void;
}

/** A result's rows, in memory or on disk. */
export interface ResultRows {
  readonly types: readonly DataType[];
  readonly count: number;
  readonly batches: () => Iterable<Batch>;
  readonly release: () => void;
}

export function inMemory(types: readonly DataType[], batches: readonly Batch[]): ResultRows {
  const count = batches.reduce((sum, { length }) => sum + length, 0);
  return { types, count, batches: () => batches, release: () => undefined };
}

export function queryResult(
  columns: string[],
  { types, count, batches, release }: ResultRows,
  plan: string,
): QueryResult {
  function* pieces(): Generator<JsonValue[][]> {
    for (const batch of batches())
      yield Array.from({ length: batch.length }, (_, row) =>
        batch.columns.map((column) => toJson(valueAt(column, row), column.type)),
      );
  }
  return {
    columns,
    types: types.map((type) => typeName(type)),
    rowCount: count,
    pieces,
    rows: () => [...pieces()].flat(),
    explain: () => plan,
    toArrow: () => toArrowTable(columns, concatenate(types, batches())),
    release,
  };
}

export function toJson(value: Value, type: DataType): JsonValue {
  if (value === null) return null;
  const items = value as readonly Value[];
  switch (type.kind) {
    case 'bigint':
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    case 'float':
    case 'double':
      if (!Number.isFinite(value)) return String(value);
      return type.kind === 'float' ? shortestFloat(value as number) : (value as number);
    case 'decimal':
    case 'date':
    case 'interval':
      return toText(value, type);
    case 'timestamp':
    case 'timestamp_ntz':
      return timestampText(value as bigint, 'T') + (type.kind === 'timestamp' ? 'Z' : '');
    case 'binary':
      return Buffer.from(value as string, 'latin1').toString('base64');
    case 'array':
    case 'map':
      return items.map((item) => toJson(item, type.element));
    case 'struct':
      return type.members.map((member, i) => toJson(items[i]!, member.type));
    default:
      return value as boolean | number | string;
  }
}
