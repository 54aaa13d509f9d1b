/** The arithmetic by which AQE cuts a skewed partition into pieces. It can cut only between map tasks. */
import { ADVISORY_SIZE, SKEW_FACTOR, SKEW_THRESHOLD } from '../settings/conf.js';
import type { Settings } from '../settings/settings.js';

/** A piece under this share of the target joins its neighbour. */
const SMALL_PIECE = 0.2;
/** Two neighbouring pieces are also joined if together they stay under this multiple of the target. */
const MERGED_PIECE = 1.2;

/** The map tasks from `start` up to but excluding `end`, read by one task. */
export interface MapperRange {
  readonly start: number;
  readonly end: number;
}

/** Empty partitions count, and the result is at least 1. */
export function medianSize(sizes: readonly number[]): number {
  const sorted = sizes.toSorted((a, b) => a - b);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return Math.max(1, Math.trunc(middle.reduce((sum, size) => sum + size, 0) / middle.length));
}

/** A partition above this size is skewed. */
export function skewLimit(settings: Settings, sizes: readonly number[]): number {
  return Math.max(settings.get(SKEW_THRESHOLD), Math.trunc(medianSize(sizes) * settings.get(SKEW_FACTOR)));
}

export function skewTargetSize(settings: Settings, meanUnskewedBytes: number): number {
  return Math.max(settings.get(ADVISORY_SIZE), Math.trunc(meanUnskewedBytes));
}

/** With target 100, blocks [60, 30, 70, 90, 15] give [0, 2), [2, 3) and [3, 5). */
export function splitByTarget(
  blocks: readonly number[],
  target: number,
  smallPiece = SMALL_PIECE,
): MapperRange[] {
  const closed: { start: number; end: number; bytes: number }[] = [];
  let open = { start: 0, end: 0, bytes: 0 };

  const close = (): void => {
    const previous = closed.at(-1);
    const merges =
      previous &&
      (previous.bytes + open.bytes < target * MERGED_PIECE ||
        Math.min(previous.bytes, open.bytes) < target * smallPiece);
    if (merges) Object.assign(previous, { end: open.end, bytes: previous.bytes + open.bytes });
    else closed.push(open);
    open = { start: open.end, end: open.end, bytes: 0 };
  };

  for (const bytes of blocks) {
    if (open.end > open.start && open.bytes + bytes > target) close();
    open.end += 1;
    open.bytes += bytes;
  }
  close();
  return closed.map(({ start, end }) => ({ start, end }));
}
