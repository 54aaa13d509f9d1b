/** Spark writes one standard frame per flush, and a running application leaves the last one open. */
import zstd from 'zstd-napi/binding.js';
import { CutShort } from './codec.js';

const OUTPUT_BYTES = 256 * 1024;

export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const context = new zstd.DCtx();
  let space = Buffer.alloc(0);
  let insideFrame = false;

  for await (let chunk of input) {
    // Output that filled the space may have more behind it, even with no input left.
    while (chunk.length > 0 || (insideFrame && space.length === 0)) {
      if (space.length === 0) space = Buffer.allocUnsafe(OUTPUT_BYTES);
      const [stillExpected, produced, consumed] = context.decompressStream(space, chunk);
      insideFrame = stillExpected !== 0;
      if (produced > 0) yield space.subarray(0, produced);
      space = space.subarray(produced);
      chunk = chunk.subarray(consumed);
    }
  }
  if (insideFrame) throw new CutShort();
}
