/**
 * compress-lzf's chunks: "ZV", a type byte and the payload's big-endian uint16 length.
 * A compressed chunk then gives its plain length too.
 */
import { decodeBlocks, type BlockFormat } from './blocks.js';
import type { Decoder } from './codec.js';

const STORED = 0;
const STORED_HEADER_BYTES = 5;
const COMPRESSED_HEADER_BYTES = 7;

const LZF_CHUNKS: BlockFormat = {
  headerBytes: STORED_HEADER_BYTES,

  blockBytes(header) {
    if (header.toString('latin1', 0, 2) !== 'ZV') throw new Error('an lzf chunk lacks its header');
    return (header[2] === STORED ? STORED_HEADER_BYTES : COMPRESSED_HEADER_BYTES) + header.readUInt16BE(3);
  },

  decode: (chunk) =>
    chunk[2] === STORED
      ? chunk.subarray(STORED_HEADER_BYTES)
      : expand(chunk.subarray(COMPRESSED_HEADER_BYTES), chunk.readUInt16BE(5)),
};

export const decode: Decoder = (input) => decodeBlocks(input, LZF_CHUNKS);

function expand(packed: Buffer, plainBytes: number): Buffer {
  const plain = Buffer.allocUnsafe(plainBytes);
  let read = 0;
  let written = 0;
  while (read < packed.length) {
    const control = packed[read++]!;
    if (control < 32) {
      for (let left = control + 1; left > 0; left--) plain[written++] = packed[read++]!;
      continue;
    }
    let length = (control >> 5) + 2;
    if (length === 9) length += packed[read++]!;
    let from = written - ((control & 31) << 8) - packed[read++]! - 1;
    if (from < 0) throw new Error('an lzf chunk refers to bytes before its start');
    // Byte by byte, because a match may overlap what it writes.
    for (; length > 0; length--) plain[written++] = plain[from++]!;
  }
  // A typed array ignores access past its end, so one check here catches any overrun.
  if (read !== packed.length || written !== plainBytes) throw new Error('an lzf chunk has the wrong length');
  return plain;
}
