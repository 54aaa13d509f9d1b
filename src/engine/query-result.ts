import type { Table } from 'apache-arrow';
import { toArrowTable } from './columns/arrow.js';
import { type Batch, valueAt } from './columns/column.js';
import type { Value } from './data-type.js';

export type JsonValue = null | boolean | number | string | JsonValue[];

export interface QueryResult {
  readonly columns: string[];
  /** What JSON has no number for is a string: a BIGINT beyond 2^53, NaN and the infinities. */
  rows(): JsonValue[][];
  /** The plan as it finally ran, in Spark's text. */
  explain(): string;
  toArrow(): Table;
}

export function queryResult(columns: string[], batch: Batch, plan: string): QueryResult {
  return {
    columns,
    rows: () =>
      Array.from({ length: batch.length }, (_, row) =>
        batch.columns.map((column) => toJson(valueAt(column, row))),
      ),
    explain: () => plan,
    toArrow: () => toArrowTable(columns, batch),
  };
}

function toJson(value: Value): JsonValue {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  return typeof value === 'object' && value !== null ? value.map(toJson) : value;
}
