/** A set of whole numbers as sorted ranges that neither overlap nor touch. */
export type Range = readonly [first: number, last: number];

/** Beyond this many, the ranges before the last are dropped. That makes a hole look wider, and never hides one. */
const MAX_RANGES = 100;

export function withRanges(ranges: readonly Range[], added: readonly Range[]): Range[] {
  const merged: [number, number][] = [];
  for (const [first, last] of [...ranges, ...added].sort(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  merged.splice(MAX_RANGES - 1, merged.length - MAX_RANGES);
  return merged;
}

/** The lowest number from 0 up that is absent although a higher one is present. */
export function firstHole([lowest, next]: readonly Range[]): number | undefined {
  if (!lowest) return undefined;
  if (lowest[0] > 0) return 0;
  return next && lowest[1] + 1;
}
