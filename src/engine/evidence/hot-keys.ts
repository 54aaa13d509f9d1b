/**
 * Finds the keys that hold most of a shuffle's bytes, in fixed memory and one pass.
 *
 * A key's hash picks one of a few hundred seats, and each seat holds a majority vote, weighted by bytes, among
 * the keys that pick it. A key with a hundredth of the bytes outweighs its seat's others several times, so it soon
 * takes the seat and keeps it. Its rows are counted from then on, which makes each count a lower bound.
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

const SEAT_BITS = 9;
const SEATS = 1 << SEAT_BITS;
/** In bytes. Otherwise a seat changes hands at every other row, and the mispredicted branches cost more than all else. */
const HEAD_START = 512;
const HOT_SHARE = 0.01;
/** In a tiny output every key has a large share. */
const HOT_BYTES = KIB;
/** Narrower rows shuffle so fast that a vote would show in the time, so their batches are sampled first. */
const NARROW_ROW = 128;
const SAMPLE_ROWS = 256;
const SUSPECT_SIGHTINGS = 4;
const KEYS_PER_TASK = 16;
const KEYS_PER_STAGE = 5;

export class HotKeyCounter {
  private readonly holders = new Int32Array(SEATS);
  private readonly leads = new Float64Array(SEATS);
  private readonly rows = new Float64Array(SEATS);
  private readonly bytes = new Float64Array(SEATS);
  /** By seat. Only hot keys are spelled out, while the batch that shows them is at hand. */
  private readonly spelled = new Map<number, { hash: number; key: KeyPart[] }>();
  private hot: number[] = [];
  private total = 0;

  constructor(private readonly labels: readonly KeyLabel[]) {}

  /** @param bytes The sum of `sizes`, if it is known. */
  count({ keys, hashes }: HashedKeys, sizes: Int32Array, bytes = sumOf(sizes)): void {
    this.total += bytes;
    if (this.hot.length === 0 && bytes < NARROW_ROW * sizes.length && looksEven(hashes)) return;
    this.vote(hashes, sizes);
    this.hot = this.hotSeats();
    for (const seat of this.hot) {
      const hash = this.holders[seat]!;
      const row = this.spelled.get(seat)?.hash === hash ? -1 : hashes.indexOf(hash);
      if (row < 0) continue;
      const key = keys.columns.map((column, i) => keyPart(this.labels[i]!, column, row));
      this.spelled.set(seat, { hash, key });
    }
  }

  hotKeys(): HashedCount[] {
    return this.hotSeats().flatMap((seat) => {
      const spelled = this.spelled.get(seat);
      if (!spelled || spelled.hash !== this.holders[seat]) return [];
      return { ...spelled, rows: this.rows[seat]!, bytes: this.bytes[seat]! };
    });
  }

  private vote(hashes: Int32Array, sizes: Int32Array): void {
    const { holders, leads, rows, bytes } = this;
    for (let row = 0; row < hashes.length; row++) {
      const hash = hashes[row]!;
      const size = sizes[row]!;
      // The low bits chose this task's rows, if it read a shuffle by the same key.
      const seat = hash >>> (32 - SEAT_BITS);
      if (holders[seat] === hash) {
        leads[seat]! += size;
        bytes[seat]! += size;
        rows[seat]!++;
      } else if ((leads[seat]! -= size) < 0) {
        holders[seat] = hash;
        leads[seat] = HEAD_START - leads[seat]!;
        bytes[seat] = size;
        rows[seat] = 1;
      }
    }
  }

  private hotSeats(): number[] {
    const { bytes } = this;
    const floor = Math.max(HOT_BYTES, this.total * HOT_SHARE);
    const seats: number[] = [];
    for (let seat = 0; seat < SEATS; seat++) if (bytes[seat]! >= floor) seats.push(seat);
    return seats.sort((a, b) => bytes[b]! - bytes[a]!).slice(0, KEYS_PER_TASK);
  }
}

const sightings = new Uint8Array(1 << 12);

/** Whether no key keeps turning up in a sample. One with 2% of the rows is missed in one batch of four, and with 5% hardly ever. */
function looksEven(hashes: Int32Array): boolean {
  if (hashes.length < 4 * SAMPLE_ROWS) return false;
  sightings.fill(0);
  for (let i = 0; i < SAMPLE_ROWS; i++) {
    // Steps of the golden ratio spread evenly, and fall in with no period of the data.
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
