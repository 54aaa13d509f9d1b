import { getHeapStatistics } from 'node:v8';
import type { JsonValue } from './query-result.js';
import type { ResultLimit } from './scheduler/result-limit.js';

/**
 * The bytes that V8 uses for a reference and a hash table entry, and the overhead of an array, a string and a
 * non-integer number.
 */
const BYTES = { slot: 8, entry: 64, array: 48, string: 24, fraction: 16 };
/** V8 stores an object with more fields as a hash table. */
const MOST_PLAIN_FIELDS = 1020;
const TWO_BYTE = /[\u0100-\uffff]/;
/** The heap's limit includes the young generation, but long-lived rows do not stay there. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;

/** A share of the heap for rows as JavaScript values. Node cannot recover from running out, so rows are refused first. */
export class RowBudget {
  private readonly bytes: number;
  private spent = 0;

  /** `refusal` is given the budget, as text. */
  constructor(
    shareOfHeap: number,
    private readonly refusal: (budget: string) => Error,
  ) {
    const heap = getHeapStatistics().heap_size_limit;
    this.bytes = Math.max(heap - YOUNG_GENERATION_BYTES, heap / 2) * shareOfHeap;
  }

  /** Stops a query as soon as its tasks have made more than could fit. */
  get limit(): ResultLimit {
    return { most: { rows: this.bytes / BYTES.array, bytes: this.bytes }, refusal: () => this.refuse() };
  }

  /** Throws at once if this many rows cannot fit. */
  expect(rows: number): void {
    if (this.spent + rows * BYTES.array > this.bytes) throw this.refuse();
  }

  spend(rows: readonly (readonly JsonValue[])[]): void {
    for (const row of rows)
      this.spent += bytesOf(row) + (row.length > MOST_PLAIN_FIELDS ? row.length * BYTES.entry : 0);
    if (this.spent > this.bytes) throw this.refuse();
  }

  private refuse(): Error {
    return this.refusal(`${Math.round(this.bytes / 2 ** 20)} MiB`);
  }
}

function bytesOf(value: JsonValue | readonly JsonValue[]): number {
  // The search also makes V8 join a string that was built from parts, which take several times its size.
  if (typeof value === 'string')
    return BYTES.slot + BYTES.string + value.length * (TWO_BYTE.test(value) ? 2 : 1);
  if (typeof value === 'number') return BYTES.slot + (value === (value | 0) ? 0 : BYTES.fraction);
  if (value === null || typeof value === 'boolean') return BYTES.slot;
  let bytes = BYTES.slot + BYTES.array;
  for (const item of value) bytes += bytesOf(item);
  return bytes;
}
