import { deserialize, serialize } from 'node:v8';
import { compressSync, uncompressSync } from 'lz4-napi';
import { type Batch, batchBytes } from '../../columns/column.js';
import { readBytes } from '../../shuffle/read-bytes.js';
import type { Workspace } from './workspace.js';

/** Batches on disk, which are read back once, in the order written. */
export class SpillFile implements Iterable<Batch> {
  rows = 0;
  /** The memory that the largest batch takes. */
  batchBytes = 0;
  private readonly path: string;
  private readonly lengths: number[] = [];

  constructor(
    private readonly workspace: Workspace,
    batches: Iterable<Batch> = [],
  ) {
    this.path = workspace.newFile();
    for (const batch of batches) this.append(batch);
  }

  append(batch: Batch): void {
    const { length, columns } = batch;
    if (length === 0) return;
    const [bytes, memoryBytes] = [compressSync(serialize({ length, columns })), batchBytes(batch)];
    this.workspace.spill(this.path, bytes, memoryBytes);
    this.lengths.push(bytes.length);
    this.rows += batch.length;
    this.batchBytes = Math.max(this.batchBytes, memoryBytes);
  }

  *[Symbol.iterator](): Generator<Batch, undefined> {
    let offset = 0;
    for (const length of this.lengths) {
      yield deserialize(uncompressSync(readBytes(this.path, offset, length))) as Batch;
      offset += length;
    }
    this.workspace.remove(this.path);
  }
}
