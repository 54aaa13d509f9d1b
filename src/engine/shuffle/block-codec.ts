/**
 * A shuffle block is LZ4 in frames of 32 KiB. Each frame has a header of 21 bytes and an empty frame
 * ends the block, because Spark's do: in a small block, that overhead is most of the measured size.
 */
import { compressSync, uncompressSync } from 'lz4-napi';

const FRAME_BYTES = 32 * 1024;
/** lz4-napi puts the other four bytes, the uncompressed length, in front of its output. */
const HEADER_BYTES = 17;
const END_MARK = Buffer.alloc(HEADER_BYTES + 4);

export function compressBlock(records: Buffer): Buffer {
  if (records.length === 0) return records;
  const parts: Buffer[] = [];
  for (let start = 0; start < records.length; start += FRAME_BYTES) {
    const frame = compressSync(records.subarray(start, start + FRAME_BYTES));
    const header = Buffer.allocUnsafe(HEADER_BYTES).fill(0);
    header.writeInt32LE(frame.length);
    parts.push(header, frame);
  }
  return Buffer.concat([...parts, END_MARK]);
}

/** Gives the records of each of the consecutive blocks in `bytes`. */
export function* decompressBlocks(bytes: Buffer): Generator<Buffer> {
  let frames: Buffer[] = [];
  for (let at = 0; at < bytes.length;) {
    const length = bytes.readInt32LE(at);
    if (length > 0)
      frames.push(uncompressSync(bytes.subarray(at + HEADER_BYTES, at + HEADER_BYTES + length)));
    else {
      yield frames.length === 1 ? frames[0]! : Buffer.concat(frames);
      frames = [];
    }
    at += length > 0 ? HEADER_BYTES + length : END_MARK.length;
  }
}
