import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { MAX_RESULT_SIZE } from '../../spark/conf.js';
import { EVENT, type ListenerEvent } from '../../spark/event-names.js';
import type { Properties, Settings } from '../../spark/settings.js';
import type { Operator } from '../operators/operator.js';
import type { PlanSnapshot } from '../physical/explain.js';
import type { Partitioner } from '../shuffle/partitioner.js';
import type { JobResult, Scheduler } from './scheduler.js';

export interface ExecutionOptions {
  readonly id: number;
  readonly description: string;
  readonly settings: Settings;
  /** The settings that differ from the application's. */
  readonly modifiedConfigs: Properties;
  /** An empty folder for the query's map outputs. */
  readonly scratch: string;
  readonly scheduler: Scheduler;
  readonly emit: (event: ListenerEvent) => void;
}

export interface JobRequest {
  readonly purpose: 'shuffle' | 'broadcast exchange' | 'sample' | 'collect';
  readonly roots: readonly Operator[];
  readonly parentStageIds: readonly number[];
  /** Without this, the rows go to the driver. */
  readonly shuffle?: { readonly exchangeId: number; readonly partitioner: Partitioner };
}

/** One run of one query: its events, and the jobs that run on its behalf. */
export class Execution {
  readonly settings: Settings;
  private readonly cancellation = new AbortController();
  private jobCount = 0;

  constructor(private readonly options: ExecutionOptions) {
    this.settings = options.settings;
    // Every running task listens for it.
    setMaxListeners(0, this.cancellation.signal);
  }

  start(plan: PlanSnapshot): void {
    const { id, description, modifiedConfigs } = this.options;
    const details = { rootExecutionId: id, description, details: '', ...planFields(plan) };
    this.emit(EVENT.queryStart, {
      ...details,
      time: Date.now(),
      modifiedConfigs,
      jobTags: [],
      jobGroupId: null,
    });
  }

  updatePlan(plan: PlanSnapshot): PlanSnapshot {
    this.emit(EVENT.planUpdate, planFields(plan));
    return plan;
  }

  reportDriverMetrics(accumUpdates: readonly (readonly [number, number])[]): void {
    this.emit(EVENT.driverMetrics, { accumUpdates });
  }

  end(errorMessage = ''): void {
    this.emit(EVENT.queryEnd, { time: Date.now(), errorMessage });
  }

  cancel(reason: unknown): void {
    this.cancellation.abort(reason);
  }

  runJob({ purpose, roots, parentStageIds, shuffle }: JobRequest): Promise<JobResult> {
    const { id, scratch, scheduler, modifiedConfigs } = this.options;
    const job = this.jobCount++;
    const { exchangeId, partitioner = { kind: 'single', count: 1 } } = shuffle ?? {};
    return scheduler.run({
      name: `${purpose} at query ${id}`,
      tasks: roots.map((root, index) => ({
        index,
        root,
        partitioner,
        exchangeId,
        path: join(scratch, `${job}-${index}.data`),
      })),
      parentStageIds,
      properties: {
        ...modifiedConfigs,
        'spark.sql.execution.id': `${id}`,
        'spark.sql.execution.root.id': `${id}`,
        ...(purpose === 'broadcast exchange' && { 'spark.job.tags': `${purpose} (runId ${id}-${job})` }),
      },
      maxResultSize: shuffle ? 0 : this.settings.get(MAX_RESULT_SIZE),
      cancellation: this.cancellation,
    });
  }

  private emit(name: string, fields: object): void {
    this.options.emit({ Event: name, executionId: this.options.id, ...fields });
  }
}

function planFields({ text, info }: PlanSnapshot): object {
  return { physicalPlanDescription: `== Physical Plan ==\n${text}`, sparkPlanInfo: info };
}
