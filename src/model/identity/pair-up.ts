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
  const unpaired = new Set(before);
  const partners = new Map<T, T>();
  for (const keyOf of keys) {
    if (unpaired.size === 0 || partners.size === after.length) break;
    const waiting = groupBy([...unpaired].reverse(), keyOf);
    waiting.delete(undefined);
    for (const item of after.filter((each) => !partners.has(each))) {
      const partner = waiting.get(keyOf(item))?.pop();
      if (!partner) continue;
      partners.set(item, partner);
      unpaired.delete(partner);
    }
  }
  return [
    ...after.map((item) => ({ before: partners.get(item) ?? null, after: item })),
    ...[...unpaired].map((item) => ({ before: item, after: null })),
  ];
}

export function mapPair<T, U>({ before, after }: Pair<T>, convert: (item: T) => U): Pair<U> {
  return { before: before && convert(before), after: after && convert(after) };
}
