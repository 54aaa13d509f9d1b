import type { QueryFacts, StageFacts } from '../../model/facts.js';
import { failureKindOf, type FailureKind } from '../../spark/events/failures.js';

export interface Failure {
  readonly kind: FailureKind;
  /** The message can quote the job's data, so it stays out of findings. */
  readonly message: string;
  readonly stage: StageFacts | undefined;
  /** The query failed while it collected or built a broadcast. */
  readonly inBroadcast: boolean;
}

/** Why the query died, if its errors tell. A job's error can name a cause that the query's error leaves out. */
export function failureOf({ status, error, jobs, stages }: QueryFacts): Failure | undefined {
  if (status === 'succeeded') return undefined;
  for (const message of [error, ...jobs.map((job) => job.error)]) {
    const kind = failureKindOf(message ?? '');
    if (!message || !kind) continue;
    const diedOfIt = (part: { error: string | null }): boolean => failureKindOf(part.error ?? '') === kind;
    return {
      kind,
      message,
      stage: stages.find(diedOfIt),
      inBroadcast:
        kind.startsWith('broadcast-') ||
        (kind === 'result-too-large' && jobs.some((job) => job.broadcast && diedOfIt(job))),
    };
  }
  return undefined;
}
