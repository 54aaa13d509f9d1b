/** Parquet's mix of repeated and bit-packed runs, in which levels and dictionary codes are stored. */
import { MAX_WORD_WIDTH, unpackerFor } from './unpack.js';

const DAMAGED = 'a page is damaged';

/** Reads the runs in order, a batch at a time, so that what it gives is still in the cache when used. */
export class HybridReader {
  private readonly view: DataView;
  /** Where the next run starts. */
  private at = 0;
  private left = 0;
  private repeated?: number;
  /** In a packed run, the position of the next value in bits. */
  private bit = 0;

  /** Values of `limit` or more mean damage. */
  constructor(
    private readonly bytes: Buffer,
    private readonly width: number,
    private readonly limit: number,
  ) {
    if (width > 32 || bytes.length >= 2 ** 28) throw new Error(DAMAGED);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Passes over the next `count` values if one run says that they all equal `value`. */
  skipRun(value: number, count: number): boolean {
    if (this.left === 0) this.startRun();
    if (this.repeated !== value || this.left < count) return false;
    this.left -= count;
    return true;
  }

  read(count: number, output: Int32Array = new Int32Array(count)): Int32Array {
    for (let start = 0; start < count;) {
      if (this.left === 0) this.startRun();
      const end = Math.min(count, start + this.left);
      if (this.repeated === undefined) this.unpack(output, start, end);
      else output.fill(this.repeated, start, end);
      this.left -= end - start;
      start = end;
    }
    return output;
  }

  private startRun(): void {
    const { bytes, width } = this;
    let header = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      if (this.at >= bytes.length) throw new Error(DAMAGED);
      byte = bytes[this.at++]!;
      header |= (byte & 0x7f) << shift;
    }
    const length = header >>> 1;
    if (header & 1) {
      [this.repeated, this.left, this.bit] = [undefined, 8 * length, 8 * this.at];
      this.at += length * width;
    } else {
      const size = (width + 7) >> 3;
      [this.repeated, this.left] = [size === 0 ? 0 : bytes.readUIntLE(this.at, size), length];
      this.at += size;
      if (this.repeated >= this.limit) throw new Error(DAMAGED);
    }
  }

  private unpack(output: Int32Array, start: number, end: number): void {
    const { view, bytes, width, limit } = this;
    const at = this.bit >> 3;
    const isQuick = width > 0 && width <= MAX_WORD_WIDTH && (this.bit & 7) === 0;
    // The last bytes do not fill a whole word.
    const groups = isQuick
      ? Math.max(0, Math.min((end - start) >> 3, ((bytes.length - 3 - at) / width) | 0))
      : 0;
    const quickEnd = start + 8 * groups;
    // The sign bit is set once a value is out of range.
    let overflow = groups > 0 ? unpackerFor(width)(view, at, groups, limit - 1, output, start) : 0;
    this.bit += 8 * groups * width;
    for (let i = quickEnd; i < end; i++, this.bit += width) {
      const size = ((this.bit & 7) + width + 7) >> 3;
      const bits = size === 0 ? 0 : bytes.readUIntLE(this.bit >>> 3, size) / (1 << (this.bit & 7));
      const value = (output[i] = (bits % 2 ** width) | 0);
      overflow |= value | (limit - 1 - value);
    }
    if (overflow < 0) throw new Error(DAMAGED);
  }
}
