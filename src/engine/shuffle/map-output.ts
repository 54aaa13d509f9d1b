/** What a task leaves on disk: one file, holding one compressed block for each reducer in turn. */
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { Batch } from '../columns/column.js';
import type { DataType } from '../data-type.js';
import { compressBlock, decompressBlocks } from './block-codec.js';
import { type Partitioner, reducerAssigner } from './partitioner.js';
import { decodeRows, encodeRows, LENGTH_PREFIX, rowSizes } from './unsafe-row.js';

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

/** Consecutive blocks of one map output. */
export interface Segment {
  readonly path: string;
  readonly offset: number;
  readonly bytes: number;
  /** How many of them hold data. */
  readonly blocks: number;
}

export function total(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function writeMapOutput(
  path: string,
  batches: Iterable<Batch>,
  partitioner: Partitioner,
  mapIndex: number,
): MapOutput {
  const assign = reducerAssigner(partitioner, mapIndex);
  const pieces = Array.from({ length: partitioner.count }, (): Buffer[] => []);
  let [records, dataSize] = [0, 0];
  for (const batch of batches) {
    dataSize += scatter(batch, assign(batch), pieces) - LENGTH_PREFIX * batch.length;
    records += batch.length;
  }

  const started = process.hrtime.bigint();
  const blocks = pieces.map((block) => compressBlock(Buffer.concat(block)));
  writeFileSync(path, Buffer.concat(blocks));
  const writeNanos = Number(process.hrtime.bigint() - started);
  const blockSizes = blocks.map(({ length }) => length);
  let end = 0;
  const offsets = blockSizes.map((size) => (end += size) - size);
  return { path, blockSizes, offsets, records, dataSize, writeNanos };
}

/** Encodes a batch with each reducer's records together, hands each its piece, and gives the bytes. */
function scatter(batch: Batch, reducers: Int32Array, pieces: Buffer[][]): number {
  const sizes = rowSizes(batch);
  const next = new Int32Array(pieces.length + 1);
  for (let row = 0; row < batch.length; row++) next[reducers[row]! + 1]! += LENGTH_PREFIX + sizes[row]!;
  for (let reducer = 0; reducer < pieces.length; reducer++) next[reducer + 1]! += next[reducer]!;

  const output = Buffer.alloc(next[pieces.length]!);
  pieces.forEach((block, reducer) => {
    if (next[reducer + 1]! > next[reducer]!) block.push(output.subarray(next[reducer], next[reducer + 1]));
  });
  const starts = reducers.map((reducer, row) => {
    const start = next[reducer]!;
    next[reducer]! += LENGTH_PREFIX + sizes[row]!;
    return start;
  });
  encodeRows(batch, sizes, starts, output);
  return output.length;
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
  return decodeRows(types, readBlocks(segments));
}

function* readBlocks(segments: readonly Segment[]): Generator<Buffer> {
  for (const { path, offset, bytes } of segments) {
    const compressed = Buffer.allocUnsafe(bytes);
    const file = openSync(path, 'r');
    try {
      if (readSync(file, compressed, 0, bytes, offset) !== bytes) throw new Error(`${path} was cut short`);
    } finally {
      closeSync(file);
    }
    yield* decompressBlocks(compressed);
  }
}
