/** Runs jobs of one stage each on the worker pool, and reports every step as Spark's scheduler does. */
import { MAX_RESULT_SIZE } from '../../spark/conf.js';
import type { ListenerEvent } from '../../spark/event-names.js';
import type { Properties } from '../../spark/settings.js';
import { jobEnd, jobStart, stageCompleted, type StageRun, stageSubmitted } from '../events/job-events.js';
import { taskEnd, type TaskFate, type TaskRun, taskStart } from '../events/task-events.js';
import { accumulate } from '../metrics.js';
import { type MapOutput, total } from '../shuffle/map-output.js';
import { SqlError } from '../sql-error.js';
import type { Task } from '../worker.js';
import { WorkerPool } from './worker-pool.js';

export interface Job {
  readonly name: string;
  readonly tasks: readonly Task[];
  readonly parentStageIds: readonly number[];
  readonly properties: Properties;
  /** The most compressed bytes that its tasks may hand to the driver. 0 is no limit. */
  readonly maxResultSize: number;
  /** Aborted by the first failure, which stops the other jobs of the query too. */
  readonly cancellation: AbortController;
}

export interface JobResult {
  readonly stageId: number;
  readonly outputs: readonly MapOutput[];
}

export class Scheduler {
  private readonly pool: WorkerPool;
  private nextStageId = 0;
  private nextTaskId = 0;

  constructor(
    cores: number,
    private readonly emit: (event: ListenerEvent) => void,
  ) {
    this.pool = new WorkerPool(cores);
  }

  async run({
    name,
    tasks,
    parentStageIds,
    properties,
    maxResultSize,
    cancellation,
  }: Job): Promise<JobResult> {
    const { signal } = cancellation;
    const id = this.nextStageId++;
    const stage: StageRun = {
      id,
      name,
      taskCount: tasks.length,
      parentStageIds,
      submitted: Date.now(),
      totals: new Map(),
    };
    this.emit(jobStart(stage, properties));
    this.emit(stageSubmitted(stage, properties));

    const outputs: MapOutput[] = [];
    let resultBytes = 0;
    const runOrCancel = async (task: Task): Promise<void> => {
      if (signal.aborted) return;
      try {
        const output = (outputs[task.index] = await this.runTask(task, stage, signal));
        resultBytes += total(output.blockSizes);
        if (maxResultSize > 0 && resultBytes > maxResultSize)
          throw resultTooLarge(resultBytes, maxResultSize);
      } catch (error) {
        cancellation.abort(error);
      }
    };
    await Promise.all(tasks.map((task) => this.pool.withSlot(() => runOrCancel(task))));

    const failure = signal.aborted
      ? `Job aborted due to stage failure: ${(signal.reason as Error).message}`
      : undefined;
    this.emit(stageCompleted(stage, failure));
    this.emit(jobEnd(stage, failure));
    signal.throwIfAborted();
    return { stageId: id, outputs };
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async runTask(task: Task, stage: StageRun, signal: AbortSignal): Promise<MapOutput> {
    const run: TaskRun = {
      id: this.nextTaskId++,
      stage,
      index: task.index,
      writesShuffle: task.exchangeId !== undefined,
      launched: Date.now(),
    };
    this.emit(taskStart(run));
    const fate = await this.pool
      .run(task, signal)
      .catch((error: unknown): TaskFate => (signal.aborted ? { kind: 'killed' } : crashed(error)));
    if (fate.kind === 'done') accumulate(stage.totals, fate.accumulators);
    this.emit(taskEnd(run, fate));

    if (fate.kind === 'done') return fate.output;
    signal.throwIfAborted();
    throw fate.kind === 'crashed'
      ? fate.error
      : new SqlError(fate.kind === 'failed' ? fate.message : 'The task was killed');
  }
}

function crashed(cause: unknown): TaskFate {
  const error = cause instanceof Error ? cause : new Error(String(cause));
  if ('code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY')
    return { kind: 'failed', message: 'A task ran out of memory' };
  return { kind: 'crashed', error };
}

function resultTooLarge(bytes: number, limit: number): SqlError {
  return new SqlError(
    `Total size of serialized results (${bytes} B) is bigger than ${MAX_RESULT_SIZE.key} (${limit} B)`,
  );
}
