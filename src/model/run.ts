import { createHash } from 'node:crypto';
import type { SparkEvent } from '../spark/events/events.js';

/** One attempt of one application. */
export interface RunRef {
  readonly runId: string;
  readonly appId: string;
}

/** Consecutive events of one run, checked and redacted. Events from every source reach the history in this form. */
export interface RunEvents extends RunRef {
  readonly events: readonly SparkEvent[];
  /** The events are old. They are stored and analyzed, but cause no alerts. */
  readonly backfill: boolean;
}

/** The same run gets the same id by every route, so producers in other languages compute it too. */
export function runIdOf(appId: string, attempt: string | null, startTime: number): string {
  return createHash('sha256')
    .update(`${appId}\n${attempt ?? ''}\n${startTime}`)
    .digest('hex')
    .slice(0, 16);
}
