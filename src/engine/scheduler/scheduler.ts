/** Runs jobs of one stage each on the worker pool, and reports every step as Spark's scheduler does. */
import type { ListenerEvent } from '../../spark/events/event-names.js';
import { MAX_TASK_FAILURES } from '../../spark/settings/conf.js';
import type { Properties } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { stageEvidence } from '../events/evidence-events.js';
import { jobEnd, jobStart, stageCompleted, type StageRun, stageSubmitted } from '../events/job-events.js';
import { taskEnd, type TaskRun, taskStart } from '../events/task-events.js';
import { accumulate } from '../metrics.js';
import type { MapOutput } from '../shuffle/map-output.js';
import type { Task } from '../worker.js';
import type { CallHandler } from './driver-call.js';
import { checkLimits, NO_ROWS, type ResultLimit, withOutput } from './result-limit.js';
import { type TaskFate, WorkerPool } from './worker-pool.js';

export interface Job {
  readonly name: string;
  readonly tasks: readonly Task[];
  readonly parentStageIds: readonly number[];
  readonly properties: Properties;
  /** Limits on the total that the job's tasks return to the driver. */
  readonly limits: readonly ResultLimit[];
  /** How often one task may lose its thread before the job fails. */
  readonly maxFailures: number;
  readonly onCall?: CallHandler;
  /** Aborted by the first failure, which stops whatever else shares it. */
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
    readonly cores: number,
    private readonly emit: (event: ListenerEvent) => void,
  ) {
    this.pool = new WorkerPool(cores);
  }

  async run(job: Job): Promise<JobResult> {
    const { name, tasks, parentStageIds, properties, limits, cancellation } = job;
    const { signal } = cancellation;
    const id = this.nextStageId++;
    const stage: StageRun = {
      id,
      name,
      taskCount: tasks.length,
      parentStageIds,
      submitted: Date.now(),
      totals: new Map(),
      reports: new Map(),
    };
    this.emit(jobStart(stage, properties));
    this.emit(stageSubmitted(stage, properties));

    const outputs: MapOutput[] = [];
    let size = NO_ROWS;
    const runOrCancel = async (task: Task): Promise<void> => {
      if (signal.aborted) return;
      try {
        const output = (outputs[task.index] = await this.runTask(task, stage, job));
        size = withOutput(size, output);
        checkLimits(size, limits);
      } catch (error) {
        cancellation.abort(error);
      }
    };
    await Promise.all(tasks.map((task) => this.pool.withSlot(() => runOrCancel(task))));

    const failure = signal.aborted
      ? `Job aborted due to stage failure: ${(signal.reason as Error).message}`
      : undefined;
    for (const event of stageEvidence(stage)) this.emit(event);
    this.emit(stageCompleted(stage, failure));
    this.emit(jobEnd(stage, failure));
    signal.throwIfAborted();
    return { stageId: id, outputs };
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  /** A task is retried only if its thread died. Any other failure would happen again on the same rows. */
  private async runTask(task: Task, stage: StageRun, job: Job): Promise<MapOutput> {
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.attempt(task, attempt, stage, job);
      if (outcome.kind === 'done') return outcome.output;
      job.cancellation.signal.throwIfAborted();
      if (outcome.kind === 'crashed') throw outcome.error;
      if (outcome.kind === 'failed') throw new SqlError(outcome.message);
      if (outcome.kind === 'lost' && attempt + 1 >= job.maxFailures)
        throw new SqlError(
          `Task ${task.index} in stage ${stage.id} lost its worker thread ${attempt + 1} times (${MAX_TASK_FAILURES.key}), most recently: ${outcome.reason}`,
        );
    }
  }

  private async attempt(task: Task, attempt: number, stage: StageRun, job: Job): Promise<TaskFate> {
    const run: TaskRun = {
      id: this.nextTaskId++,
      stage,
      index: task.index,
      attempt,
      writesShuffle: task.exchangeId !== undefined,
      launched: Date.now(),
    };
    this.emit(taskStart(run));
    const outcome = await this.pool.run(task, job.cancellation.signal, job.onCall);
    if (outcome.kind === 'done') {
      accumulate(stage.totals, outcome.accumulators);
      stage.reports.set(run.id, outcome);
    }
    this.emit(taskEnd(run, outcome));
    return outcome;
  }
}
