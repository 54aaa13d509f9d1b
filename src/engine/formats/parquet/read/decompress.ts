import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import type * as Lz4 from 'lz4-napi';
import type * as Snappy from 'snappy';
import type * as Zstd from 'zstd-napi/binding.js';
import { library } from '../../../lazy-library.js';

/**
 * Not a WebAssembly decoder: growing its memory detaches a buffer, after which V8 checks for that at every
 * access to any typed array of the thread. That makes the engine's loops two to three times as slow.
 */
const snappy = library<typeof Snappy>('snappy');
const lz4 = library<typeof Lz4>('lz4-napi');
const zstd = library<typeof Zstd>('zstd-napi/binding.js');

type Decompressor = (input: Buffer, length: number) => Uint8Array;

const DECOMPRESSORS: Partial<Record<CompressionCodec, Decompressor>> = {
  UNCOMPRESSED: (input) => new Uint8Array(input),
  // Without the copy, the memory would be freed only when the task has ended.
  SNAPPY: (input) => snappy().uncompressSync(input, { copyOutputData: true }) as Buffer,
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length }),
  LZ4_RAW: lz4Block,
  LZ4: hadoopLz4,
  ZSTD(input, length) {
    const output = Buffer.allocUnsafeSlow(length);
    return output.subarray(0, zstd().decompress(output, input));
  },
};

/** The result shares no memory with the input. */
export function decompress(codec: CompressionCodec, input: Buffer, length: number): Buffer {
  const decompressor = DECOMPRESSORS[codec];
  if (!decompressor) throw new Error(`the bundled engine does not support ${codec} compression`);
  if (length === 0) return Buffer.alloc(0);
  const output = decompressor(input, length);
  if (output.length !== length) throw new Error('a page is damaged');
  return Buffer.from(output.buffer, output.byteOffset, length);
}

/** lz4-napi wants the uncompressed length in front. */
function lz4Block(input: Buffer, length: number): Buffer {
  return lz4().uncompressSync(Buffer.concat([new Uint8Array(Uint32Array.of(length).buffer), input]));
}

/** Hadoop's framing: a length to produce, then blocks that each start with their own length. */
function hadoopLz4(input: Buffer): Buffer {
  const blocks: Buffer[] = [];
  for (let at = 0, missing = 0; at < input.length;) {
    if (missing <= 0) missing = input.readUInt32BE((at += 4) - 4);
    const end = at + 4 + input.readUInt32BE(at);
    blocks.push(lz4Block(input.subarray(at + 4, end), missing));
    missing -= blocks.at(-1)!.length;
    at = end;
  }
  return Buffer.concat(blocks);
}
