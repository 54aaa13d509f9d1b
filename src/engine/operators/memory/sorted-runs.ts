import { type Batch, BATCH_ROWS, batchBytes } from '../../columns/column.js';
import { firstWhere, rowComparator } from '../../columns/compare.js';
import { concatenate, sliceRows, takeInBatches } from '../../columns/gather.js';
import { sortRows } from '../../columns/sort-rows.js';
import type { DataType } from '../../data-type.js';
import { type SortKey, valuesOf } from '../../expressions/expression.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import { SpillFile } from './spill-file.js';
import type { Workspace } from './workspace.js';

/** How many runs are merged at once. */
const FAN_IN = 16;
/** A merge holds a batch of each run, and at worst as much again while it sorts them. */
const BATCHES_HELD = 2 * FAN_IN;
const MIN_BATCH_BYTES = 2048;

/** The rows of a run that have been read and not yet merged: those of `batch` from `start` on. */
interface Cursor {
  readonly source: Iterator<Batch, undefined>;
  readonly batch: Batch;
  readonly keys: Batch;
  readonly start: number;
}

/** An external merge sort. Equal rows come back in the order in which they were added. */
export class SortedRuns {
  private runs: SpillFile[] = [];

  constructor(
    private readonly types: readonly DataType[],
    private readonly order: readonly SortKey[],
    private readonly workspace: Workspace,
  ) {}

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  /** Sorts the rows and writes them as one run. */
  add(batch: Batch): void {
    this.runs.push(new SpillFile(this.workspace, this.sorted(batch)));
  }

  *merged(): Generator<Batch> {
    while (this.runs.length > FAN_IN) {
      const longer: SpillFile[] = [];
      while (this.runs.length > 0)
        longer.push(new SpillFile(this.workspace, this.merge(this.runs.splice(0, FAN_IN))));
      this.runs = longer;
    }
    yield* this.merge(this.runs);
  }

  private keysOf(batch: Batch): Batch {
    return evaluateAll(valuesOf(this.order), batch);
  }

  private sorted(batch: Batch): Iterable<Batch> {
    const bytes = Math.max(this.workspace.allowance / BATCHES_HELD, MIN_BATCH_BYTES);
    const rows = Math.min(Math.ceil((bytes * batch.length) / batchBytes(batch)), BATCH_ROWS);
    return takeInBatches(batch, sortRows(this.keysOf(batch), this.order), rows);
  }

  /**
   * Among the batches in memory, one has the smallest last row. No row still on disk can sort before that row, so all
   * the rows up to it are sorted together and output.
   */
  private *merge(runs: readonly SpillFile[]): Generator<Batch> {
    const { order } = this;
    const advance = (source: Cursor['source']): Cursor[] => {
      const batch = source.next().value;
      return batch ? [{ source, batch, keys: this.keysOf(batch), start: 0 }] : [];
    };
    const againstEnd = ({ keys }: Cursor, { keys: bound }: Cursor): ((row: number) => number) => {
      const compare = rowComparator(keys.columns, bound.columns, order);
      return (row) => compare(row, bound.length - 1);
    };

    this.workspace.hold(runs.reduce((sum, run) => sum + run.batchBytes, 0));
    let cursors = runs.flatMap((run) => advance(run[Symbol.iterator]()));
    while (cursors.length > 0) {
      const first = cursors.reduce((best, cursor) =>
        againstEnd(cursor, best)(cursor.keys.length - 1) < 0 ? cursor : best,
      );
      const firstAt = cursors.indexOf(first);
      const ready: Batch[] = [];
      cursors = cursors.flatMap((cursor, i) => {
        const { source, batch, start } = cursor;
        const compare = againstEnd(cursor, first);
        // Equal rows of a later run must wait, because the run that ends first may hold more of them.
        const end = firstWhere(start, batch.length, (row) =>
          i > firstAt ? compare(row) >= 0 : compare(row) > 0,
        );
        if (start < end) ready.push(sliceRows(batch, start, end));
        return end === batch.length ? advance(source) : { ...cursor, start: end };
      });
      yield* this.sorted(concatenate(this.types, ready));
    }
  }
}
