/**
 * A shuffle block is LZ4 in frames of 32 KiB. Each frame has a header of 21 bytes and an empty frame
 * ends the block, because Spark's do: in a small block, that overhead is most of the measured size.
 */
import { compressSync, uncompressSync } from 'lz4-napi';
import { readInto } from './read-bytes.js';

const FRAME_BYTES = 32 * 1024;
/** lz4-napi puts the other four bytes, the uncompressed length, in front of its output. */
const HEADER_BYTES = 17;
const END_MARK_BYTES = HEADER_BYTES + 4;
const NOTHING = Buffer.alloc(0);

/** Compresses each frame as it fills, while its records are still in the processor's cache. */
export class Block {
  private frames: Buffer[] = [];
  private framedBytes = 0;
  private open = NOTHING;
  private used = 0;

  /** The memory that it takes. */
  get bytes(): number {
    return this.framedBytes + this.open.length;
  }

  append(records: Buffer, start: number, end: number): void {
    const needed = Math.min(this.used + end - start, FRAME_BYTES);
    if (needed > this.open.length) this.open = Buffer.concat([this.open], Math.min(2 * needed, FRAME_BYTES));
    while (start < end) {
      const copied = records.copy(this.open, this.used, start, end);
      start += copied;
      if ((this.used += copied) === FRAME_BYTES) this.closeFrame();
    }
  }

  /** Returns the block, which is empty if it has no record, and starts a new one. */
  finish(): Buffer {
    if (this.used > 0) this.closeFrame();
    if (this.frames.length === 0) return NOTHING;
    const block = Buffer.alloc(this.framedBytes + END_MARK_BYTES);
    let at = 0;
    for (const frame of this.frames) {
      block.writeInt32LE(frame.length, at);
      at += HEADER_BYTES + frame.copy(block, at + HEADER_BYTES);
    }
    [this.frames, this.framedBytes, this.open] = [[], 0, NOTHING];
    return block;
  }

  private closeFrame(): void {
    const frame = compressSync(this.open.subarray(0, this.used));
    this.frames.push(frame);
    this.framedBytes += HEADER_BYTES + frame.length;
    this.used = 0;
  }
}

/** Room for several frames, even of data that does not compress. */
const READ_BYTES = 256 * 1024;

/** Returns what consecutive blocks in a file hold, a frame at a time. */
export function* readFrames(path: string, offset: number, length: number): Generator<Buffer> {
  const space = Buffer.allocUnsafe(Math.min(length, READ_BYTES));
  for (const end = offset + length; offset < end;) {
    const bytes = readInto(space.subarray(0, end - offset), path, offset);
    let at = 0;
    while (at + HEADER_BYTES <= bytes.length) {
      const size = bytes.readInt32LE(at);
      const next = at + (size > 0 ? HEADER_BYTES + size : END_MARK_BYTES);
      if (next > bytes.length) break;
      if (size > 0) yield uncompressSync(bytes.subarray(at + HEADER_BYTES, next));
      at = next;
    }
    if (at === 0) throw new Error('A shuffle block ends in the middle of a frame');
    offset += at;
  }
}
