/** The `data size` of a broadcast: the memory that Spark's hash table for these rows would take. */
import { MIB } from '../../base/byte-size.js';
import type { Batch } from '../columns/column.js';
import { isIntegral } from '../data-type.js';
import type { Expression } from '../expressions/expression.js';
import { isPure } from '../expressions/functions/catalog.js';
import { evaluate } from '../expressions/kernel/kernel.js';
import { boundsOf } from '../operators/key-tables/rank-table.js';

/** Spark derives its page size from memory and cores, up to this, which most drivers reach. */
const PAGE_BYTES = 64 * MIB;
const WORD = 8;

const powerOfTwoFrom = (value: number): number => 2 ** Math.ceil(Math.log2(Math.max(value, 1)));

export function hashedRelationSize(
  keys: readonly Expression[],
  rows: number,
  rowBytes: number,
  batches: Iterable<Batch>,
): number {
  const [key, ...others] = keys;
  if (!key || rows === 0) return rowBytes;
  if (others.length === 0 && isIntegral(key.type)) return longKeySize(rows, rowBytes, keySpan(key, batches));

  // Each record holds its key as a row, two lengths and a link. Each slot is an address and a hash.
  const recordBytes = rowBytes + rows * (WORD * (keys.length + 1) + 2 * WORD);
  return Math.ceil(recordBytes / PAGE_BYTES) * PAGE_BYTES + 2 * WORD * powerOfTwoFrom(1.5 * rows + 1);
}

/** One page that doubles from 1 MiB, and an index that shrinks to a plain array if the keys are dense. */
function longKeySize(rows: number, rowBytes: number, span: number): number {
  const page = Math.max(MIB, powerOfTwoFrom(rowBytes + WORD * rows));
  const sparseWords = 4 * powerOfTwoFrom(rows);
  return page + WORD * (span < Math.max(sparseWords, 1024) ? span + 1 : sparseWords);
}

function keySpan(key: Expression, batches: Iterable<Batch>): number {
  // The driver cannot call a UDF, so such keys count as sparse.
  if (!isPure(key)) return Infinity;
  let [least, most] = [Infinity, -Infinity];
  for (const batch of batches) {
    const [low, high] = boundsOf(evaluate(key, batch));
    [least, most] = [Math.min(least, low), Math.max(most, high)];
  }
  return Math.max(most - least, 0);
}
