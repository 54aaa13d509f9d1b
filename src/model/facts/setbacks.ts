/** What went wrong in a run. The SQL views in migrations/017-diagnosis.sql decide all of it. */
import type { QueryFacts } from './query-facts.js';

/** A query, or a job outside SQL, that failed or has no end. */
export interface Setback {
  readonly kind: 'failed' | 'cancelled' | 'shut-down' | 'unfinished';
  /** This text can quote the job's data. */
  readonly error: string | null;
  /** The first call reads the query's plans and stages from the history. */
  readonly facts: () => QueryFacts;
}

/** A stream that ended with an error, and was not started again. */
export interface DeadStream {
  /** This text can quote the job's data. */
  readonly error: string;
  /** The first of its queries that failed. Undefined if it failed between two micro-batches. */
  readonly batch?: Setback;
}

/** Each function reads the history. */
export interface Setbacks {
  /** Those that the application did not go on from, in the order in which they ended. */
  readonly last: () => readonly Setback[];
  /** The latest failure that it did go on from. */
  readonly survived: () => Setback | undefined;
  readonly deadStreams: () => readonly DeadStream[];
  /** The cluster started another attempt of the application. */
  readonly wasRestarted: () => boolean;
  /** Its events stopped arriving before its end. */
  readonly wentSilent: () => boolean;
}

/** The ways in which a run ends badly. An `exit` is a failure of the driver outside any query. */
export const ENDING_KINDS = ['error', 'dead-stream', 'cancelled', 'shut-down', 'exit', 'unfinished'] as const;
export type EndingKind = (typeof ENDING_KINDS)[number];
