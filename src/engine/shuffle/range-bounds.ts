import { type Batch, valueAt } from '../columns/column.js';
import { rowComparator } from '../columns/compare.js';
import type { Value } from '../data-type.js';
import type { Direction } from '../sql/ast.js';
import { total } from './map-output.js';

const SAMPLES_PER_PARTITION = 100;
const MAX_SAMPLES = 1_000_000;

/** How many keys each map task should sample. */
export function sampleSize(partitions: number, mapTasks: number): number {
  return Math.ceil(Math.min(SAMPLES_PER_PARTITION * partitions, MAX_SAMPLES) / mapTasks);
}

/** Picks the keys that cut a sample into partitions of equal weight. Its last column is the weight. */
export function rangeBounds(sample: Batch, order: readonly Direction[], partitions: number): Value[][] {
  const keys = sample.columns.slice(0, -1);
  const weights = [...(sample.columns.at(-1)!.values as Float64Array)];
  const compare = rowComparator(keys, keys, order);
  const step = total(weights) / partitions;

  const bounds: number[] = [];
  let weight = 0;
  for (const row of [...weights.keys()].sort(compare)) {
    weight += weights[row]!;
    const isDue = bounds.length < partitions - 1 && weight >= step * (bounds.length + 1);
    if (isDue && (bounds.length === 0 || compare(row, bounds.at(-1)!) > 0)) bounds.push(row);
  }
  return bounds.map((row) => keys.map((column) => valueAt(column, row)));
}
