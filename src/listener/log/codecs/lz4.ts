/**
 * lz4-java's block stream, which is not the standard LZ4 frame format. Each block is "LZ4Block",
 * a method byte, then three little-endian int32: packed length, plain length and checksum.
 */
import { uncompressSync } from 'lz4-napi';
import { decodeBlocks, plausibleLength, type BlockFormat } from './blocks.js';
import type { Decoder } from './codec.js';
import { xxHash32 } from './xxhash32.js';

const HEADER_BYTES = 21;
const STORED = 0x10;
const CHECKSUM_SEED = 0x9747b28c;
/** lz4-java drops the top four bits. */
const CHECKSUM_BITS = 0x0fffffff;

const LZ4_BLOCKS: BlockFormat = {
  headerBytes: HEADER_BYTES,

  blockBytes(header) {
    if (header.toString('latin1', 0, 8) !== 'LZ4Block') throw new Error('an lz4 block lacks its header');
    return HEADER_BYTES + header.readUInt32LE(9);
  },

  decode(block) {
    const payload = block.subarray(HEADER_BYTES);
    const isEndMark = plausibleLength(block.readUInt32LE(13)) === 0;
    if (isEndMark) return Buffer.alloc(0);

    const stored = (block.readUInt8(8) & 0xf0) === STORED;
    // lz4-napi expects the plain length in front of the payload.
    const plain = stored ? payload : uncompressSync(Buffer.concat([block.subarray(13, 17), payload]));
    if ((xxHash32(plain, CHECKSUM_SEED) & CHECKSUM_BITS) !== block.readUInt32LE(17))
      throw new Error('an lz4 block fails its checksum');
    return plain;
  },
};

export const decode: Decoder = (input) => decodeBlocks(input, LZ4_BLOCKS);
