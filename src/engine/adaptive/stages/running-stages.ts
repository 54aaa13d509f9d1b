import type { QueryStage } from '../../physical/plan.js';
import type { Execution } from '../../scheduler/execution.js';
import { runStage } from '../../scheduler/run-stage.js';

interface Run {
  readonly cancellation: AbortController;
  readonly done: Promise<void>;
}

/** Stopping a task kills its thread, so a stage that is not needed gets this long to end by itself. */
const GRACE_MS = 250;

/** The stages of one query that have started and whose results the query is still waiting for. */
export class RunningStages {
  private readonly runs = new Map<QueryStage, Run>();
  private readonly stopping: Promise<unknown>[] = [];

  constructor(
    private readonly stages: readonly QueryStage[],
    private readonly execution: Execution,
  ) {}

  get isEmpty(): boolean {
    return this.runs.size === 0;
  }

  has(stage: QueryStage): boolean {
    return this.runs.has(stage);
  }

  start(stage: QueryStage): void {
    const cancellation = this.execution.newCancellation();
    const run = async (): Promise<void> => {
      const result = await runStage(stage, this.execution, cancellation);
      for (const other of this.stages) if (other === stage || other.reuses === stage) other.result = result;
      this.runs.delete(stage);
    };
    this.runs.set(stage, { cancellation, done: run() });
  }

  /** Waits until one stage ends, and throws if that stage failed. */
  next(): Promise<void> {
    return Promise.race([...this.runs.values()].map(({ done }) => done));
  }

  /** Cancels the stages that are not in `needed`, and ignores how they end. */
  keepOnly(needed: ReadonlySet<QueryStage>): void {
    for (const [stage, run] of this.runs) {
      if (needed.has(stage)) continue;
      stage.isCancelled = true;
      this.runs.delete(stage);
      this.stopping.push(stop(run));
    }
  }

  /** Waits until no task of any stage can write or report any more. */
  async settle(): Promise<void> {
    await Promise.allSettled([...this.stopping, ...[...this.runs.values()].map(({ done }) => done)]);
  }
}

async function stop({ cancellation, done }: Run): Promise<void> {
  const timer = setTimeout(() => {
    cancellation.abort(new Error('Cancelled, as the new plan no longer reads this stage'));
  }, GRACE_MS);
  await Promise.allSettled([done]);
  clearTimeout(timer);
}
