/** The entry point of a worker thread. It runs one task at a time. */
import { SqlError } from '../spark/sql/sql-error.js';
import type { Labels } from './evidence/labels.js';
import { type TaskEvidence, TaskEvidenceCollector } from './evidence/task-evidence.js';
import { inPartition } from './expressions/partition-index.js';
import { Meter } from './operators/memory/meter.js';
import type { Operator } from './operators/operator.js';
import { run } from './operators/run.js';
import { type DriverLine, overLine } from './scheduler/driver-call.js';
import type { ResultLimit } from './scheduler/result-limit.js';
import { writeResultOutput } from './scheduler/result-output.js';
import { diskFault } from './scheduler/scratch.js';
import { type MapOutput, total, writeMapOutput } from './shuffle/map-output.js';
import type { Partitioner } from './shuffle/partitioner.js';
import { inTimeZone } from './values/datetime/session-zone.js';

/** Every task writes a map output. The map output of a result or a broadcast has a single block. */
export interface Task {
  readonly index: number;
  readonly root: Operator;
  readonly partitioner: Partitioner;
  readonly path: string;
  readonly memoryLimit: number;
  readonly timeZone: string;
  /** The shuffle that the output belongs to, if any. */
  readonly exchangeId?: number;
  /** For output that is not a shuffle: the task stops, and its job fails, once it exceeds any of these sizes. */
  readonly ceilings: readonly ResultLimit['most'][];
  /** Without labels, no evidence is gathered. */
  readonly labels?: Labels;
  readonly line?: DriverLine;
}

type Counts = Pick<
  Meter,
  | 'accumulators'
  | 'inputRecords'
  | 'inputBytes'
  | 'outputRecords'
  | 'outputBytes'
  | 'memorySpilled'
  | 'diskSpilled'
  | 'peakMemory'
>;

export interface TaskReport extends Counts {
  readonly kind: 'done';
  readonly output: MapOutput;
  readonly evidence?: TaskEvidence;
  readonly runMillis: number;
}

/** Errors come back as values, so that only the death of the thread rejects a task. */
export type TaskOutcome =
  | TaskReport
  /** The SQL, its data or the disk is at fault. */
  | { readonly kind: 'failed'; readonly message: string }
  /** The engine is at fault. */
  | { readonly kind: 'crashed'; readonly error: Error };

export default async function runTask(task: Task): Promise<TaskOutcome> {
  try {
    const work = (): Promise<TaskReport> => overLine(task.line, () => attempt(task));
    return await inTimeZone(task.timeZone, () => inPartition(task.index, work));
  } catch (error) {
    const message = error instanceof SqlError ? error.message : diskFault(error);
    if (message !== undefined) return { kind: 'failed', message };
    return { kind: 'crashed', error: error instanceof Error ? error : new Error(String(error)) };
  }
}

async function attempt(task: Task): Promise<TaskReport> {
  const { index, root, partitioner, path, exchangeId, ceilings, memoryLimit, labels } = task;
  const started = performance.now();
  const observer =
    labels && new TaskEvidenceCollector(root, labels, exchangeId === undefined ? 'output' : 'shuffleWrite');
  const meter = new Meter(memoryLimit, path, observer);
  const batches = run(root, meter);
  const output =
    exchangeId === undefined
      ? await writeResultOutput(path, batches, ceilings, observer)
      : writeMapOutput(path, batches, partitioner, index, meter);
  if (exchangeId !== undefined) {
    meter.add(exchangeId, {
      'data size': output.dataSize,
      'shuffle bytes written': total(output.blockSizes),
      'shuffle records written': output.records,
      'shuffle write time': output.writeNanos,
    });
  }
  return {
    kind: 'done',
    output,
    ...countsOf(meter),
    evidence: observer?.evidence(),
    runMillis: Math.round(performance.now() - started),
  };
}

function countsOf(meter: Meter): Counts {
  const { accumulators, inputRecords, inputBytes, outputRecords, outputBytes } = meter;
  const { memorySpilled, diskSpilled, peakMemory } = meter;
  return {
    accumulators,
    inputRecords,
    inputBytes,
    outputRecords,
    outputBytes,
    memorySpilled,
    diskSpilled,
    peakMemory,
  };
}
