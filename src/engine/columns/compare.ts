/** Spark's order of values: NULL first, NaN last and equal to itself, strings by their UTF-8 bytes. */
import type { Value } from '../data-type.js';
import type { Direction } from '../sql/ast.js';
import { type Column, isValid, valueAt } from './column.js';

export type RowComparator = (left: number, right: number) => number;

export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a === 'string') return compareStrings(a, b as string);
  if (typeof a === 'object') return compareArrays(a, b as readonly Value[]);
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** JavaScript orders by UTF-16 units, which puts large code points before U+E000. */
function compareStrings(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

function compareArrays(a: readonly Value[], b: readonly Value[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = compareValues(a[i]!, b[i]!);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** Compares two cells that are not NULL, without decoding strings. */
export function compareCells(a: Column, i: number, b: Column, j: number): number {
  if (a.elements) return compareValues(valueAt(a, i), valueAt(b, j));
  if (!a.offsets) {
    const x = a.values[i]!;
    const y = b.values[j]!;
    return x < y ? -1 : x > y ? 1 : Number(x !== x) - Number(y !== y);
  }
  const [x, y] = [a.values as Uint8Array, b.values as Uint8Array];
  const [xEnd, yEnd] = [a.offsets[i + 1]!, b.offsets![j + 1]!];
  let [p, q] = [a.offsets[i]!, b.offsets![j]!];
  for (; p < xEnd && q < yEnd; p++, q++) if (x[p] !== y[q]) return x[p]! - y[q]!;
  return xEnd - p - (yEnd - q);
}

/** Orders a row of `left` against a row of `right`. Without directions: ascending, NULLs first. */
export function rowComparator(
  left: readonly Column[],
  right: readonly Column[],
  directions: readonly Direction[] = [],
): RowComparator {
  return (i, j) => {
    for (let key = 0; key < left.length; key++) {
      const a = left[key]!;
      const b = right[key]!;
      const aValid = isValid(a, i);
      if (aValid !== isValid(b, j)) return aValid === (directions[key]?.nullsFirst ?? true) ? 1 : -1;
      const order = aValid ? compareCells(a, i, b, j) : 0;
      if (order !== 0) return directions[key]?.descending ? -order : order;
    }
    return 0;
  };
}
