/**
 * What the history knows about one application, as the rules see it. Times are milliseconds since 1970.
 * A value that was not measured is undefined, never 0. A list is undefined where it was never recorded,
 * and empty where it was recorded and there were none.
 */
import type { Settings } from '../spark/settings/settings.js';
import type { StageProfile } from './stage-profile.js';
import type { Status } from './status.js';

/** Each list is read from the history when a rule first asks for it. */
export interface ApplicationFacts {
  /** The identity of the application that lasts across runs. */
  readonly job: string;
  readonly runId: string;
  readonly startedAt: number | undefined;
  readonly endedAt: number | undefined;
  readonly ended: boolean;
  /** From its start to its end, or to its latest event. */
  readonly ms: number;
  readonly exitCode: number | undefined;
  readonly settings: Settings;
  /** In the order in which they were added. */
  readonly executors: readonly ExecutorFacts[] | undefined;
  readonly queries: readonly QuerySpan[];
  readonly jobs: readonly JobSpan[];
  readonly stageAttempts: readonly StageAttempt[];
  readonly streamingBatches: readonly StreamingBatch[] | undefined;
}

export interface Span {
  readonly id: number;
  readonly startedAt: number | undefined;
  readonly endedAt: number | undefined;
  readonly status: Status;
  readonly error: string | undefined;
}

export interface ExecutorFacts {
  readonly id: string;
  readonly cores: number;
  readonly addedAt: number;
  readonly removedAt: number | undefined;
}

export type QuerySpan = Span;
export type JobSpan = Span;

export interface StageAttempt extends Span {
  readonly attempt: number;
  readonly profile: StageProfile | undefined;
}

export interface StreamingBatch {
  readonly batchId: number;
}
