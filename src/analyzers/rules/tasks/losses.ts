/** Sorts the work that a run threw away by why it was lost. */
import { groupBy, maxBy, sum } from '../../../base/statistics.js';
import type { Change } from '../../../model/account/claim.js';
import type { ScheduledStage } from '../../../model/account/schedule.js';
import type { LossReason } from '../../../model/account/task-times.js';
import type { Executor } from '../../../model/facts/application-facts.js';
import { isRelease } from '../../../spark/events/failures.js';
import type { RunFacts } from '../../ledger/account.js';

export const CAUSES = ['task-retries', 'executor-loss', 'stage-retries', 'speculation'] as const;
export type Cause = (typeof CAUSES)[number];

/** In a `failed-job`, a stage failed for good and the application went on. */
export type LossKind = Cause | 'failed-job';

/** What one stage lost in one way, in all its attempts. */
export interface Loss {
  readonly kind: LossKind;
  readonly stage: ScheduledStage;
  readonly attempts: number;
  readonly coreMs: number;
  readonly change: Change;
}

export function lossesOf(run: RunFacts): Loss[] {
  const { stages } = run.schedule;
  const firstDeathAt = stages
    .filter(({ tasks }) => tasks.lost.some(({ reason }) => reason === 'executor-lost'))
    .reduce((first, { from }) => Math.min(first, from), diedExecutorsOf(run)[0]?.removedAt ?? Infinity);
  const lastStartAt = stages.at(-1)?.from ?? 0;
  return [...groupBy(stages, ({ id }) => id).values()]
    .filter((tries) => tries.some(hasLoss))
    .flatMap((tries) => {
      const { status, to } = tries.at(-1) ?? tries[0];
      if (status !== 'failed') return lossesIn(tries, firstDeathAt <= to);
      // If no stage came after it, this is the run's failure, and there is no run without it to compare with.
      return to <= lastStartAt ? failedJobOf(tries) : [];
    });
}

/** AQE and users cancel stages too. Those have no task that failed. */
function failedJobOf(tries: readonly [ScheduledStage, ...ScheduledStage[]]): Loss | [] {
  const [stage] = tries;
  const lost = tries.flatMap(({ tasks }) => tasks.lost);
  if (!lost.some(({ reason }) => reason === 'error' || reason === 'executor-lost')) return [];
  const times = [...lost.map(({ ms }) => ms), ...tries.flatMap(({ tasks }) => tasks.durations)];
  const change: Change = { kind: 'skip', stage: stage.id };
  return { kind: 'failed-job', stage, attempts: times.length, coreMs: sum(times) * stage.taskCpus, change };
}

const hasLoss = ({ isLost, tasks }: ScheduledStage): boolean => isLost || tasks.lost.length > 0;

function lossesIn(tries: readonly [ScheduledStage, ...ScheduledStage[]], afterDeath: boolean): Loss[] {
  const [stage] = tries;
  const ofLostOutput = afterDeath ? 'executor-loss' : 'stage-retries';
  const causeOf: Record<LossReason, Cause | undefined> = {
    error: 'task-retries',
    'executor-lost': 'executor-loss',
    'fetch-failed': ofLostOutput,
    'losing-copy': 'speculation',
    // A copy that overtakes its original is what speculation is for.
    'not-needed': undefined,
  };
  const lost = tries.flatMap(({ isLost, tasks }) => [
    ...tasks.lost.map(({ reason, ms }) => ({ cause: causeOf[reason], ms })),
    ...(isLost ? tasks.durations.map((ms) => ({ cause: ofLostOutput, ms })) : []),
  ]);
  const losses = CAUSES.flatMap((cause): Loss | [] => {
    const times = lost.filter((attempt) => attempt.cause === cause).map(({ ms }) => ms);
    const ms = sum(times);
    const change: Change =
      cause === 'speculation'
        ? { kind: 'fewer-copies', stage: stage.id, ms }
        : { kind: 'no-loss', stage: stage.id };
    return times.length > 0
      ? { kind: cause, stage, attempts: times.length, coreMs: ms * stage.taskCpus, change }
      : [];
  });
  // The replay takes all of a stage's failures away at once, so the costliest kind stands for them.
  const costliest = maxBy(
    losses.filter(({ kind }) => kind !== 'speculation'),
    ({ coreMs }) => coreMs,
  );
  return losses.filter((loss) => loss === costliest || loss.kind === 'speculation');
}

/** In order of their removal. */
export function diedExecutorsOf({ executors = [] }: Pick<RunFacts, 'executors'>): Executor[] {
  return executors
    .filter(({ removedAt, removedReason = '' }) => removedAt !== undefined && !isRelease(removedReason))
    .sort((a, b) => (a.removedAt ?? 0) - (b.removedAt ?? 0));
}
