import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Decline, Replan } from '../../spark/events/engine-evidence.js';
import { EVENT, type ListenerEvent } from '../../spark/events/event-names.js';
import { MAX_RESULT_SIZE, MAX_TASK_FAILURES, MEMORY_LIMIT, ROW_EVIDENCE } from '../../spark/settings/conf.js';
import type { Properties, Settings } from '../../spark/settings/settings.js';
import { labelsOf } from '../evidence/labels.js';
import { SecretColumns } from '../evidence/secret-columns.js';
import type { Operator } from '../operators/operator.js';
import type { PlanSnapshot } from '../physical/explain/explain.js';
import type { PhysicalPlan } from '../physical/plan.js';
import type { Partitioner } from '../shuffle/partitioner.js';
import { timeZone } from '../values/datetime/session-zone.js';
import type { CallHandler } from './driver-call.js';
import { maxResultSize, type ResultLimit } from './result-limit.js';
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
  /** Answers the tasks' `callDriver`. */
  readonly onCall?: CallHandler;
}

/** Where the rows of a query's last stage go. */
export interface Destination {
  /** An existing folder for outputs that must outlast the query. */
  readonly folder?: string;
  /** The most that the caller can accept, in addition to `spark.driver.maxResultSize`. */
  readonly limit?: ResultLimit;
}

export interface JobRequest extends Destination {
  readonly purpose: 'shuffle' | 'broadcast exchange' | 'sample' | 'collect' | 'write' | 'cache';
  /** One for each task. There may be none. */
  readonly roots: readonly Operator[];
  readonly parentStageIds: readonly number[];
  /** Without this, the rows go to the driver. */
  readonly shuffle?: { readonly exchangeId: number; readonly partitioner: Partitioner };
  /**
   * The plan that `roots` were lowered from, with its exchange on top if there is one. It supplies the column names
   * for the evidence.
   */
  readonly plan?: PhysicalPlan;
  /** From `newCancellation`. Without it, the job's failure stops the whole query. */
  readonly cancellation?: AbortController;
}

/** The outputs of these jobs never come to the driver. */
const STAY_ON_DISK = new Set<JobRequest['purpose']>(['shuffle', 'write', 'cache']);

/** One run of one query: its events, and the jobs that run on its behalf. */
export class Execution {
  readonly settings: Settings;
  readonly secrets = new SecretColumns();
  private readonly cancellation = new AbortController();
  private readonly declines = new Set<string>();
  private replanCount = 0;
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

  reportReplan({ millis, adopted, reason }: Replan): void {
    this.emit(EVENT.replan, {
      number: this.replanCount++,
      millis: Number(millis.toFixed(3)),
      adopted,
      reason,
    });
  }

  /** A rule declines for the same reason at each re-plan, so a repeat is not reported. */
  reportDecline(decline: Decline): void {
    const identity = JSON.stringify(decline);
    if (this.declines.has(identity)) return;
    this.emit(EVENT.ruleDeclined, { number: this.declines.size, ...decline });
    this.declines.add(identity);
  }

  end(errorMessage = ''): void {
    this.emit(EVENT.queryEnd, { time: Date.now(), errorMessage });
  }

  cancel(reason: unknown): void {
    this.cancellation.abort(reason);
  }

  /** For jobs that stop with the query, but may also fail or be stopped alone. */
  newCancellation(): AbortController {
    const { signal } = this.cancellation;
    const own = new AbortController();
    setMaxListeners(0, own.signal);
    const follow = (): void => {
      own.abort(signal.reason);
    };
    if (signal.aborted) follow();
    else signal.addEventListener('abort', follow);
    return own;
  }

  runJob(request: JobRequest): Promise<JobResult> {
    const {
      purpose,
      roots,
      parentStageIds,
      shuffle,
      folder,
      plan,
      cancellation = this.cancellation,
    } = request;
    const { id, scheduler, modifiedConfigs, onCall } = this.options;
    const job = this.jobCount++;
    const { exchangeId, partitioner = { kind: 'single', count: 1 } } = shuffle ?? {};
    if (plan) this.secrets.trace(plan);
    const labels = plan && this.settings.get(ROW_EVIDENCE) ? labelsOf(plan, this.secrets) : undefined;
    const limits = this.limitsOf(request);
    return scheduler.run({
      name: `${purpose} at query ${id}`,
      tasks: roots.map((root, index) => ({
        index,
        root,
        partitioner,
        exchangeId,
        ceilings: limits.map(({ most }) => most),
        labels,
        memoryLimit: this.settings.get(MEMORY_LIMIT) / scheduler.cores,
        timeZone: timeZone(),
        path: this.pathOf(`${job}-${index}`, folder),
      })),
      parentStageIds,
      properties: {
        ...modifiedConfigs,
        'spark.sql.execution.id': `${id}`,
        'spark.sql.execution.root.id': `${id}`,
        ...(purpose === 'broadcast exchange' && { 'spark.job.tags': `${purpose} (runId ${id}-${job})` }),
      },
      limits,
      maxFailures: this.settings.get(MAX_TASK_FAILURES),
      onCall,
      cancellation,
    });
  }

  /** Names a file of this query's, by default among its scratch files. */
  pathOf(name: string, folder = this.options.scratch): string {
    return join(folder, `${this.options.id}-${name}.data`);
  }

  private limitsOf({ purpose, folder, limit }: JobRequest): ResultLimit[] {
    if (STAY_ON_DISK.has(purpose)) return [];
    // The default guards the driver's memory, which a result that is kept on disk does not take.
    const isCapped = folder === undefined || this.settings.isSet(MAX_RESULT_SIZE);
    return [...(isCapped ? [maxResultSize(this.settings)] : []), ...(limit ? [limit] : [])];
  }

  private emit(name: string, fields: object): void {
    this.options.emit({ Event: name, executionId: this.options.id, ...fields });
  }
}

function planFields({ text, info }: PlanSnapshot): object {
  return { physicalPlanDescription: `== Physical Plan ==\n${text}`, sparkPlanInfo: info };
}
