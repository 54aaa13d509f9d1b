/** The entry point of a worker thread. It runs one task at a time. */
import type { Accumulators } from './metrics.js';
import type { Operator } from './operators/operator.js';
import { Meter, run } from './operators/run.js';
import { type MapOutput, total, writeMapOutput } from './shuffle/map-output.js';
import type { Partitioner } from './shuffle/partitioner.js';
import { SqlError } from './sql-error.js';

/** Every task writes a map output. That of a result or a broadcast has a single block. */
export interface Task {
  readonly index: number;
  readonly root: Operator;
  readonly partitioner: Partitioner;
  readonly path: string;
  /** The shuffle that the output belongs to, if any. */
  readonly exchangeId?: number;
}

export interface TaskReport {
  readonly kind: 'done';
  readonly output: MapOutput;
  readonly accumulators: Accumulators;
  readonly inputRecords: number;
  readonly runMillis: number;
}

/** An error loses its class between threads, so one that the user caused comes back as a value. */
export type TaskOutcome = TaskReport | { readonly kind: 'failed'; readonly message: string };

export default function runTask({ index, root, partitioner, path, exchangeId }: Task): TaskOutcome {
  const started = performance.now();
  const meter = new Meter();
  try {
    const output = writeMapOutput(path, run(root, meter), partitioner, index);
    if (exchangeId !== undefined) {
      meter.add(exchangeId, {
        'data size': output.dataSize,
        'shuffle bytes written': total(output.blockSizes),
        'shuffle records written': output.records,
        'shuffle write time': output.writeNanos,
      });
    }
    const { accumulators, inputRecords } = meter;
    return {
      kind: 'done',
      output,
      accumulators,
      inputRecords,
      runMillis: Math.round(performance.now() - started),
    };
  } catch (error) {
    if (error instanceof SqlError) return { kind: 'failed', message: error.message };
    throw error;
  }
}
