import { closeSync, openSync, writeFileSync } from 'node:fs';
import { sumOf } from '../columns/column.js';
import { ReusedBuffer } from '../columns/reused-buffer.js';
import type { Workspace } from '../operators/memory/workspace.js';
import { Block } from './block-codec.js';
import { readBytes } from './read-bytes.js';
import { type RoutedRows, scatter } from './scatter.js';
import { LENGTH_PREFIX } from './unsafe-row.js';

/**
 * Batches are collected and encoded together until each reducer's share is about this large, which makes a native
 * copy worthwhile.
 */
const SHARE_BYTES = 4 * 1024;
const MOST_WAITING_BYTES = 4 * 1024 * 1024;

interface Spill {
  readonly path: string;
  readonly blockSizes: Int32Array;
  /** How much of it has been copied to the map output. */
  copied: number;
}

/** Gathers each reducer's records. Compressed blocks can be joined as they are, so spills are never decoded. */
export class BlockWriter {
  private readonly blocks: readonly Block[];
  private readonly records = new ReusedBuffer();
  private readonly spills: Spill[] = [];
  private readonly waiting: RoutedRows[] = [];
  private waitingBytes = 0;
  private held = 0;

  constructor(
    reducers: number,
    private readonly workspace: Workspace,
  ) {
    this.blocks = Array.from({ length: reducers }, () => new Block());
  }

  /** Returns the size of the rows. */
  add(rows: RoutedRows): number {
    const size = sumOf(rows.sizes);
    this.waiting.push(rows);
    this.waitingBytes += size + LENGTH_PREFIX * rows.sizes.length;
    const enough = Math.min(
      SHARE_BYTES * this.blocks.length,
      MOST_WAITING_BYTES,
      this.workspace.allowance / 8,
    );
    if (this.waitingBytes >= enough) this.encodeWaiting();
    return size;
  }

  private encodeWaiting(): void {
    const [records, bounds] = scatter(this.waiting.splice(0), this.blocks.length, this.records);
    this.waitingBytes = 0;
    // A block's buffer doubles as it grows.
    if (this.held > 0 && 2 * (this.held + records.length) > this.workspace.allowance) this.spill();
    this.held = 0;
    for (const [reducer, block] of this.blocks.entries()) {
      block.append(records, bounds[reducer]!, bounds[reducer + 1]!);
      this.held += block.bytes;
    }
    this.workspace.hold(this.held);
  }

  /** Writes the blocks in order of their reducers, and returns their sizes. */
  write(path: string): number[] {
    this.encodeWaiting();
    const file = openSync(path, 'w');
    try {
      return this.blocks.map((_, reducer) => {
        let size = 0;
        for (const part of this.partsOf(reducer)) {
          writeFileSync(file, part);
          size += part.length;
        }
        return size;
      });
    } finally {
      closeSync(file);
    }
  }

  private *partsOf(reducer: number): Generator<Buffer> {
    for (const spill of this.spills) {
      const size = spill.blockSizes[reducer]!;
      if (size > 0) yield readBytes(spill.path, spill.copied, size);
      spill.copied += size;
    }
    yield this.blocks[reducer]!.finish();
  }

  private spill(): void {
    const blocks = this.blocks.map((block) => block.finish());
    const path = this.workspace.newFile();
    this.workspace.spill(path, Buffer.concat(blocks), this.held);
    this.spills.push({ path, blockSizes: Int32Array.from(blocks, ({ length }) => length), copied: 0 });
  }
}
