import { copyBytes } from './column.js';

/** Longer strings are left to the runtime's own copy. */
const SHORT_STRING = 96;
const STRIDE = 8;

const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, length);

/**
 * Copies the strings that begin at `starts` in `bytes` to the given offsets. A short string is copied in fixed-size
 * steps, and the bytes written past its end are overwritten by the next string.
 */
export function gatherBytes(bytes: Uint8Array, starts: Int32Array, offsets: Int32Array): Buffer {
  const size = offsets[starts.length]!;
  const packed = Buffer.allocUnsafeSlow(size + STRIDE);
  const from = viewOf(bytes);
  const to = viewOf(packed);
  const lastWhole = bytes.length - STRIDE;
  for (let i = 0; i < starts.length; i++) {
    const start = starts[i]!;
    const at = offsets[i]!;
    const length = offsets[i + 1]! - at;
    if (length > SHORT_STRING || start + length > lastWhole) {
      copyBytes(bytes, start, start + length, packed, at);
      continue;
    }
    for (let done = 0; done < length; done += STRIDE) {
      to.setInt32(at + done, from.getInt32(start + done, true), true);
      to.setInt32(at + done + 4, from.getInt32(start + done + 4, true), true);
    }
  }
  return packed.subarray(0, size);
}
