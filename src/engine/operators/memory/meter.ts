import type { Batch } from '../../columns/column.js';
import { accumulate, type Accumulators, accumulatorUpdates, type Measurements } from '../../metrics.js';
import type { HashedKeys } from '../../shuffle/partitioner.js';
import type { Operator } from '../operator.js';

/** Looks at a task's rows on their way, and changes none. */
export interface Witness {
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
  /** What was spilled, as it stood in memory and as it was written. */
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
    readonly witness?: Witness,
  ) {}

  add(nodeId: number, measurements: Measurements): void {
    accumulate(this.accumulators, accumulatorUpdates(nodeId, measurements));
  }
}
