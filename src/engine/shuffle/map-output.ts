/** What a task leaves on disk: one file, holding one compressed block for each reducer in turn. */
import type { Batch } from '../columns/column.js';
import type { DataType } from '../data-type.js';
import type { Meter } from '../operators/memory/meter.js';
import { Workspace } from '../operators/memory/workspace.js';
import { readFrames } from './block-codec.js';
import { BlockWriter } from './block-writer.js';
import { decodeRows } from './decode-rows.js';
import { type Partitioner, reducerAssigner } from './partitioner.js';
import type { Segment } from './segment.js';
import { rowSizes } from './unsafe-row.js';

export interface MapOutput {
  readonly path: string;
  readonly blockSizes: readonly number[];
  /** Where each block starts in the file. */
  readonly offsets: readonly number[];
  readonly records: number;
  /** The bytes of its rows before compression. */
  readonly dataSize: number;
  readonly writeNanos: number;
}

export function total(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function writeMapOutput(
  path: string,
  batches: Iterable<Batch>,
  partitioner: Partitioner,
  mapIndex: number,
  meter: Meter,
): MapOutput {
  const assign = reducerAssigner(partitioner, mapIndex);
  const workspace = new Workspace(meter);
  try {
    const writer = new BlockWriter(partitioner.count, workspace);
    let [records, dataSize] = [0, 0];
    for (const batch of batches) {
      const { reducers, hashed } = assign(batch);
      const sizes = rowSizes(batch);
      meter.observer?.wrote(batch, sizes, hashed);
      dataSize += writer.add({ batch, sizes, reducers });
      records += batch.length;
    }

    const started = process.hrtime.bigint();
    const blockSizes = writer.write(path);
    const writeNanos = Number(process.hrtime.bigint() - started);
    let end = 0;
    const offsets = blockSizes.map((size) => (end += size) - size);
    return { path, blockSizes, offsets, records, dataSize, writeNanos };
  } finally {
    workspace.close();
  }
}

/** Where the reducers from `start` up to but excluding `end` lie in these outputs. By default, all. */
export function segmentsOf(outputs: readonly MapOutput[], start = 0, end = Infinity): Segment[] {
  return outputs.flatMap(({ path, blockSizes, offsets }) => {
    const sizes = blockSizes.slice(start, end).filter((size) => size > 0);
    if (sizes.length === 0) return [];
    return { path, offset: offsets[start]!, bytes: total(sizes), blocks: sizes.length };
  });
}

export function readSegments(types: readonly DataType[], segments: readonly Segment[]): Generator<Batch> {
  return decodeRows(types, framesOf(segments));
}

function* framesOf(segments: readonly Segment[]): Generator<Buffer> {
  for (const { path, offset, bytes } of segments) yield* readFrames(path, offset, bytes);
}
