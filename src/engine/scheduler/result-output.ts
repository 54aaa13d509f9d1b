import { appendFileSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type Batch, sumOf } from '../columns/column.js';
import { ReusedBuffer } from '../columns/reused-buffer.js';
import type { RowObserver } from '../operators/memory/meter.js';
import { Block } from '../shuffle/block-codec.js';
import type { MapOutput } from '../shuffle/map-output.js';
import { scatter } from '../shuffle/scatter.js';
import { rowSizes } from '../shuffle/unsafe-row.js';
import { exceeds, type ResultLimit } from './result-limit.js';

/** In bytes of rows before compression. */
const FLUSH_BYTES = 2 * 1024 * 1024;

/**
 * Writes unshuffled rows as a map output of one block. Rows go to the file as they arrive, so a large result takes no
 * memory and causes no spill. Writing stops once one of the `ceilings` is exceeded, and the caller must then refuse
 * the result.
 */
export async function writeResultOutput(
  path: string,
  batches: Iterable<Batch>,
  ceilings: readonly ResultLimit['most'][],
  observer?: RowObserver,
): Promise<MapOutput> {
  const [block, space] = [new Block(), new ReusedBuffer()];
  const size = { rows: 0, bytes: 0, compressedBytes: 0 };
  let flushedBytes = 0;
  const flush = (): void => {
    flushedBytes = size.bytes;
    const frames = block.finish();
    appendFileSync(path, frames);
    size.compressedBytes += frames.length;
  };

  // An earlier attempt at the task may have left a part.
  writeFileSync(path, '');
  for (const batch of batches) {
    const sizes = rowSizes(batch);
    observer?.wrote(batch, sizes, undefined);
    const [records] = scatter([{ batch, sizes, reducers: new Int32Array(batch.length) }], 1, space);
    block.append(records, 0, records.length);
    size.rows += batch.length;
    size.bytes += sumOf(sizes);
    if (size.bytes - flushedBytes >= FLUSH_BYTES) {
      flush();
      // Only a turn of the event loop frees the buffers of native codecs.
      await setImmediate();
    }
    if (ceilings.some((most) => exceeds(size, most))) break;
  }
  flush();
  const { rows: records, bytes: dataSize, compressedBytes } = size;
  return { path, blockSizes: [compressedBytes], offsets: [0], records, dataSize, writeNanos: 0 };
}
