import { CutShort } from './codec.js';

/** A stream of blocks that each state their length and decode on their own. */
export interface BlockFormat {
  /** How many bytes `blockBytes` needs to see. */
  readonly headerBytes: number;
  /** The length of the block that starts here, with its header. */
  blockBytes(header: Buffer): number;
  decode(block: Buffer): Buffer;
}

/** Spark's blocks are 32 or 64 KiB by default. The limit keeps a corrupt length from exhausting memory. */
const MAX_BLOCK_BYTES = 64 * 1024 * 1024;

export function plausibleLength(bytes: number): number {
  if (bytes > MAX_BLOCK_BYTES) throw new Error(`a block claims to hold ${bytes} bytes`);
  return bytes;
}

export async function* decodeBlocks(
  input: AsyncIterable<Buffer>,
  format: BlockFormat,
): AsyncGenerator<Buffer> {
  let pending = Buffer.alloc(0);
  for await (const chunk of input) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= format.headerBytes) {
      const length = plausibleLength(format.blockBytes(pending));
      if (pending.length < length) break;
      yield format.decode(pending.subarray(0, length));
      pending = pending.subarray(length);
    }
  }
  if (pending.length > 0) throw new CutShort();
}
