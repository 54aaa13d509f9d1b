/**
 * When the tasks of one stage attempt held a core. The ledger and the replay need nothing else of them, and at a few
 * bytes for each task this is kept when retention removes the task rows.
 */
import { groupBy, median } from '../../base/statistics.js';
import type { StageProfile } from '../facts/stage-profile.js';
import type { TaskAttempt } from '../facts/task.js';

export interface TaskTimes {
  /** When the first attempt was launched. Every `start` counts from here. */
  readonly firstAt: number;
  /** One entry in each list for every task that gave a result. */
  readonly starts: readonly number[];
  readonly durations: readonly number[];
  readonly lost: readonly LostAttempt[];
  /** How many of the results came from a speculative copy. Absent if none did. */
  readonly winningCopies?: number;
  /** Parts of `durations`. */
  readonly overheadMs: Overhead;
  /** Unlike the sum, it leaves out the classes that an executor's first tasks load. */
  readonly medianDeserializeMs: number;
  /** Only the number of tasks, their sum and the longest are real. */
  readonly estimated?: true;
}

/** It failed, was killed, finished after another copy, or left its output on an executor that was lost. */
export interface LostAttempt {
  /** The same in all attempts of one task. */
  readonly index: number;
  readonly start: number;
  readonly ms: number;
  readonly reason: LossReason;
  /** The position, in the two lists, of the attempt that took its place. Absent if none did. */
  readonly replacedBy?: number;
}

export type LossReason =
  | 'error'
  /** Its executor went away, while it ran or with its output. */
  | 'executor-lost'
  | 'fetch-failed'
  /** It was a speculative copy, and did not win. */
  | 'losing-copy'
  /** Spark had no more use for it, because a copy had won or the stage was cancelled. */
  | 'not-needed';

export interface Overhead {
  readonly deserialization: number;
  readonly gc: number;
  readonly fetchWait: number;
  /** Sending the task to its executor, and its result back. */
  readonly handover: number;
}

export interface TimedAttempt extends Pick<
  TaskAttempt,
  | 'index'
  | 'speculative'
  | 'endReason'
  | 'startedAt'
  | 'ms'
  | 'runMs'
  | 'deserializeMs'
  | 'gcMs'
  | 'fetchWaitMs'
> {
  /** It succeeded, and its output was then lost. */
  readonly resubmitted: boolean;
}

export const NO_TASKS = taskTimesOf([]);

export function timedAttemptOf(task: TaskAttempt): TimedAttempt {
  const { index, speculative, endReason, resubmitted = false, startedAt, ms } = task;
  const { runMs, deserializeMs, gcMs, fetchWaitMs } = task;
  return {
    index,
    speculative,
    endReason,
    resubmitted,
    startedAt,
    ms,
    runMs,
    deserializeMs,
    gcMs,
    fetchWaitMs,
  };
}

export function taskTimesOf(attempts: readonly TimedAttempt[]): TaskTimes {
  const endOf = ({ startedAt, ms }: TimedAttempt): number => startedAt + ms;
  const winners = new Map<number, TimedAttempt>();
  for (const attempt of attempts) {
    const rival = winners.get(attempt.index);
    const hasResult = attempt.endReason === 'Success' && !attempt.resubmitted;
    if (hasResult && (!rival || endOf(attempt) < endOf(rival))) winners.set(attempt.index, attempt);
  }
  const launched = attempts.toSorted((a, b) => a.startedAt - b.startedAt || a.index - b.index);
  const firstAt = launched[0]?.startedAt ?? 0;
  const used = launched.filter((attempt) => winners.get(attempt.index) === attempt);
  const lost =
    used.length < launched.length ? launched.filter((each) => winners.get(each.index) !== each) : [];
  const positions = new Map(lost.length > 0 ? used.map(({ index }, position) => [index, position]) : []);
  const winningCopies = used.filter(({ speculative }) => speculative).length;
  return {
    firstAt,
    starts: used.map(({ startedAt }) => startedAt - firstAt),
    durations: used.map(({ ms }) => ms),
    lost: lost.map((attempt) => ({
      index: attempt.index,
      start: attempt.startedAt - firstAt,
      ms: attempt.ms,
      reason: lossReasonOf(attempt),
      replacedBy: positions.get(attempt.index),
    })),
    ...(winningCopies > 0 && { winningCopies }),
    overheadMs: overheadOf(used),
    medianDeserializeMs: median(used.map(({ deserializeMs = 0 }) => deserializeMs)),
  };
}

/** For a stage whose tasks an older release has pruned. The slowest task comes first, and the others are equal. */
export function timesFromProfile(
  { startedAt, endedAt }: { readonly startedAt?: number; readonly endedAt?: number },
  profile: StageProfile | undefined,
): TaskTimes | undefined {
  if (!profile?.tasks || startedAt === undefined || endedAt === undefined) return undefined;
  const { tasks, coreMs, slowest } = profile;
  const longestMs = slowest?.ms ?? coreMs / tasks;
  const othersMs = (coreMs - longestMs) / Math.max(1, tasks - 1);
  const lastStart = Math.max(0, endedAt - startedAt - othersMs);
  return {
    ...NO_TASKS,
    firstAt: startedAt,
    starts: Array.from({ length: tasks }, (_, task) => (lastStart * task) / tasks),
    durations: Array.from({ length: tasks }, (_, task) => (task === 0 ? longestMs : othersMs)),
    estimated: true,
  };
}

export function lossReasonOf({
  endReason,
  resubmitted,
  speculative,
}: Pick<TimedAttempt, 'endReason' | 'resubmitted' | 'speculative'>): LossReason {
  switch (resubmitted ? 'Resubmitted' : endReason) {
    case 'ExecutorLostFailure':
    case 'Resubmitted':
      return 'executor-lost';
    case 'FetchFailed':
      return 'fetch-failed';
    case 'Success':
    case 'TaskKilled':
    case 'TaskCommitDenied':
      return speculative ? 'losing-copy' : 'not-needed';
    default:
      return 'error';
  }
}

/** Spark's timers overlap: a collection can fall into a fetch wait. So each takes only what the earlier ones leave. */
function overheadOf(tasks: readonly TimedAttempt[]): Overhead {
  const total = { deserialization: 0, gc: 0, fetchWait: 0, handover: 0 };
  for (const { ms, runMs = ms, deserializeMs = 0, gcMs = 0, fetchWaitMs = 0 } of tasks) {
    const running = Math.min(ms, runMs);
    const deserialization = Math.min(ms - running, deserializeMs);
    const gc = Math.min(running, gcMs);
    total.deserialization += deserialization;
    total.handover += ms - running - deserialization;
    total.gc += gc;
    total.fetchWait += Math.min(running - gc, fetchWaitMs);
  }
  return total;
}

/** The attempts of each task that has had some, and has no result. */
export function abandonedTasksOf({ lost }: TaskTimes): [LostAttempt, ...LostAttempt[]][] {
  const unreplaced = lost.filter(({ replacedBy }) => replacedBy === undefined);
  return [...groupBy(unreplaced, ({ index }) => index).values()];
}

/** Visits every attempt, with times since 1970. */
export function visitAttempts(
  { firstAt, starts, durations, lost }: TaskTimes,
  onAttempt: (from: number, to: number, isLost: boolean) => void,
): void {
  starts.forEach((start, i) => {
    onAttempt(firstAt + start, firstAt + start + (durations[i] ?? 0), false);
  });
  for (const { start, ms } of lost) onAttempt(firstAt + start, firstAt + start + ms, true);
}
