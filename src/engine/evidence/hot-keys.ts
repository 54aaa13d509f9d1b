/**
 * Finds the keys that hold most of a shuffle's bytes, in fixed memory and one pass.
 *
 * A key's hash picks one of a few hundred buckets. Each bucket runs a majority vote (Boyer-Moore), weighted by bytes,
 * among its keys. A key with 1% of the bytes outweighs the other keys of its bucket several times, so it soon wins
 * the bucket and keeps it. Its rows are counted from then on, so each count is a lower bound.
 */
import { KIB } from '../../base/byte-size.js';
import type { KeyCount, KeyPart } from '../../spark/events/engine-evidence.js';
import { sumOf } from '../columns/column.js';
import type { HashedKeys } from '../shuffle/partitioner.js';
import { keyPart } from './key-text.js';
import type { KeyLabel } from './labels.js';

export interface HashedCount extends KeyCount {
  readonly hash: number;
}

const BUCKET_BITS = 9;
const BUCKETS = 1 << BUCKET_BITS;
/**
 * In bytes. Without a head start, a bucket's key changes at every other row, and the mispredicted branches dominate
 * the cost.
 */
const HEAD_START = 512;
const HOT_SHARE = 0.01;
/** In a tiny output every key has a large share. */
const HOT_BYTES = KIB;
/** Narrower rows shuffle so fast that the vote would slow the task, so their batches are sampled first. */
const NARROW_ROW = 128;
const SAMPLE_ROWS = 256;
const SUSPECT_SIGHTINGS = 4;
const KEYS_PER_TASK = 16;
const KEYS_PER_STAGE = 5;

export class HotKeyCounter {
  private readonly holders = new Int32Array(BUCKETS);
  private readonly leads = new Float64Array(BUCKETS);
  private readonly rows = new Float64Array(BUCKETS);
  private readonly bytes = new Float64Array(BUCKETS);
  /** By bucket. Only hot keys are converted to text, while the batch that holds them is in memory. */
  private readonly spelled = new Map<number, { hash: number; key: KeyPart[] }>();
  private hot: number[] = [];
  private total = 0;

  constructor(private readonly labels: readonly KeyLabel[]) {}

  /** @param bytes The sum of `sizes`, if it is known. */
  count({ keys, hashes }: HashedKeys, sizes: Int32Array, bytes = sumOf(sizes)): void {
    this.total += bytes;
    if (this.hot.length === 0 && bytes < NARROW_ROW * sizes.length && looksEven(hashes)) return;
    this.vote(hashes, sizes);
    this.hot = this.hotBuckets();
    for (const bucket of this.hot) {
      const hash = this.holders[bucket]!;
      const row = this.spelled.get(bucket)?.hash === hash ? -1 : hashes.indexOf(hash);
      if (row < 0) continue;
      const key = keys.columns.map((column, i) => keyPart(this.labels[i]!, column, row));
      this.spelled.set(bucket, { hash, key });
    }
  }

  hotKeys(): HashedCount[] {
    return this.hotBuckets().flatMap((bucket) => {
      const spelled = this.spelled.get(bucket);
      if (!spelled || spelled.hash !== this.holders[bucket]) return [];
      return { ...spelled, rows: this.rows[bucket]!, bytes: this.bytes[bucket]! };
    });
  }

  private vote(hashes: Int32Array, sizes: Int32Array): void {
    const { holders, leads, rows, bytes } = this;
    for (let row = 0; row < hashes.length; row++) {
      const hash = hashes[row]!;
      const size = sizes[row]!;
      // The low bits chose this task's rows, if it read a shuffle by the same key.
      const bucket = hash >>> (32 - BUCKET_BITS);
      if (holders[bucket] === hash) {
        leads[bucket]! += size;
        bytes[bucket]! += size;
        rows[bucket]!++;
      } else if ((leads[bucket]! -= size) < 0) {
        holders[bucket] = hash;
        leads[bucket] = HEAD_START - leads[bucket]!;
        bytes[bucket] = size;
        rows[bucket] = 1;
      }
    }
  }

  private hotBuckets(): number[] {
    const { bytes } = this;
    const floor = Math.max(HOT_BYTES, this.total * HOT_SHARE);
    const buckets: number[] = [];
    for (let bucket = 0; bucket < BUCKETS; bucket++) if (bytes[bucket]! >= floor) buckets.push(bucket);
    return buckets.sort((a, b) => bytes[b]! - bytes[a]!).slice(0, KEYS_PER_TASK);
  }
}

const sightings = new Uint8Array(1 << 12);

/**
 * Whether no key appears repeatedly in a sample. A key with 2% of the rows is missed in one batch of four, and a key
 * with 5% hardly ever.
 */
function looksEven(hashes: Int32Array): boolean {
  if (hashes.length < 4 * SAMPLE_ROWS) return false;
  sightings.fill(0);
  for (let i = 0; i < SAMPLE_ROWS; i++) {
    // Steps of the golden ratio spread the sample evenly, and do not line up with any period in the data.
    const row = ((Math.imul(i, 0x9e3779b9) >>> 16) * hashes.length) >>> 16;
    if (++sightings[hashes[row]! >>> 20]! === SUSPECT_SIGHTINGS) return false;
  }
  return true;
}

/** Adds up the map tasks' counts, and keeps the keys that are hot in the whole shuffle. */
export function mergeHotKeys(counts: readonly HashedCount[], totalBytes: number): KeyCount[] {
  const sums = new Map<number, KeyCount>();
  for (const { hash, key, rows, bytes } of counts) {
    const sum = sums.get(hash);
    sums.set(hash, { key, rows: rows + (sum?.rows ?? 0), bytes: bytes + (sum?.bytes ?? 0) });
  }
  return [...sums.values()]
    .filter(({ bytes }) => bytes >= totalBytes * HOT_SHARE)
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, KEYS_PER_STAGE);
}
