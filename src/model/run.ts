import { createHash } from 'node:crypto';
import type { SparkEvent } from '../spark/events/events.js';
import type { Finding } from './finding.js';

/** One attempt of one application. */
export interface RunRef {
  readonly runId: string;
  readonly appId: string;
}

/** Consecutive events of one run, checked and redacted. Every route into the history ends in these. */
export interface RunEvents extends RunRef {
  readonly events: readonly SparkEvent[];
  /** Old events are stored and analyzed, but nobody is told. */
  readonly backfill: boolean;
}

/** The same run gets the same id by every route, so producers in other languages compute it too. */
export function runIdOf(appId: string, attempt: string | null, startTime: number): string {
  return createHash('sha256')
    .update(`${appId}\n${attempt ?? ''}\n${startTime}`)
    .digest('hex')
    .slice(0, 16);
}

/** One entry of `applications` in the JSON output. */
export interface RunSummary {
  readonly runId: string;
  readonly id: string;
  readonly attempt: string | null;
  readonly name: string;
  readonly job: string;
  readonly user: string | null;
  readonly sparkVersion: string | null;
  /** ISO 8601. */
  readonly startedAt: string | null;
  readonly durationMs: number | null;
  /** The application ended and none of its events is known to be missing. */
  readonly complete: boolean;
  /** How many queries a rule could not check. */
  readonly unchecked: number;
  readonly tasks: number;
  readonly stages: number;
  readonly queries: number;
  /** What is missing, and what could not be checked. */
  readonly warnings: readonly string[];
  /** Worst first. */
  readonly findings: readonly Finding[];
}
