import type { Batch } from '../../columns/column.js';
import { accumulate, type Accumulators, accumulatorUpdates, type Measurements } from '../../metrics.js';
import type { HashedKeys } from '../../shuffle/partitioner.js';
import type { Operator } from '../operator.js';

/** Observes a task's rows as they pass, without changing them. */
export interface RowObserver {
  watch(operator: Operator, batches: Iterable<Batch>): Iterable<Batch>;
  /** A batch of the map output, with what the shuffle has already worked out about it. */
  wrote(batch: Batch, sizes: Int32Array, hashed: HashedKeys | undefined): void;
}

/** Counts of one task's work, which its operators add to as they run. */
export class Meter {
  readonly accumulators: Accumulators = new Map();
  inputRecords = 0;
  inputBytes = 0;
  outputRecords = 0;
  outputBytes = 0;
  /** The size of the spilled data in memory, and its size on disk. */
  memorySpilled = 0;
  diskSpilled = 0;
  peakMemory = 0;
  spillFiles = 0;
  /** The operators' workspaces, which share the memory limit, with the bytes that each holds. */
  readonly workspaces = new Set<{ readonly held: number }>();

  /** The names of the task's spill files start with `spillPrefix`. */
  constructor(
    readonly memoryLimit: number,
    readonly spillPrefix: string,
    readonly observer?: RowObserver,
  ) {}

  add(nodeId: number, measurements: Measurements): void {
    accumulate(this.accumulators, accumulatorUpdates(nodeId, measurements));
  }
}
