import { groupBy } from '../../base/statistics.js';
import type { Pair } from '../comparison.js';

/**
 * Pairs the items that have the same key, in their order. Each key function is tried on the items that the
 * earlier ones left unpaired, and an undefined key matches nothing.
 * The result follows the order of `after`, and ends with the items that only `before` has.
 */
export function pairUp<T extends object>(
  before: readonly T[],
  after: readonly T[],
  keys: readonly ((item: T) => string | undefined)[],
): Pair<T>[] {
  const pairs = after.map((item): { before: T | null; after: T } => ({ before: null, after: item }));
  let [unpaired, open] = [before, pairs];
  for (const keyOf of keys) {
    if (unpaired.length === 0 || open.length === 0) break;
    const waiting = groupBy(unpaired.toReversed(), keyOf);
    const keyless = waiting.get(undefined) ?? [];
    waiting.delete(undefined);
    for (const pair of open) pair.before = waiting.get(keyOf(pair.after))?.pop() ?? null;
    const left = new Set([...keyless, ...[...waiting.values()].flat()]);
    unpaired = unpaired.filter((item) => left.has(item));
    open = open.filter((pair) => !pair.before);
  }
  return [...pairs, ...unpaired.map((item) => ({ before: item, after: null }))];
}

export function mapPair<T, U>({ before, after }: Pair<T>, convert: (item: T) => U): Pair<U> {
  return { before: before && convert(before), after: after && convert(after) };
}
