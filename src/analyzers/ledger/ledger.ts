/** Enters each core-second that a run held, and each second that it lasted, exactly once. */
import { groupBy, maxBy, ratio, sum } from '../../base/statistics.js';
import { lengthOf, overlapOf, type Span } from '../../base/steps.js';
import {
  CORE_LINES,
  IDLE_LINES,
  linesOf,
  totalOf,
  WALL_LINES,
  WASTE_LINES,
  type Ledger,
  type LedgerEntry,
  type Lines,
} from '../../model/account/ledger.js';
import type { DriverTime, Period, Schedule, ScheduledStage } from '../../model/account/schedule.js';
import { visitAttempts } from '../../model/account/task-times.js';
import { coreUseOf, type CoreUse } from './core-use.js';

/** An entry before any finding explains a part of it, with the time at which it begins. */
export interface Posting {
  readonly from: number;
  readonly entry: Omit<LedgerEntry, 'from' | 'unexplained'>;
}

/** One posting for each stage attempt, and one for each stretch of the driver's time. */
export function postingsOf(schedule: Schedule, driverTimes: readonly DriverTime[]): Posting[] {
  const useIn = coreUseOf(
    schedule,
    driverTimes.map(({ to }) => to),
  );
  return [
    ...schedule.periods.flatMap((period) => stagePostings(period, useIn)),
    ...driverTimes.map(({ from, to, ...place }): Posting => {
      const use = useIn({ from, to });
      // A task that outlives its stage was killed, or its stage had failed.
      return { from, entry: { ...place, ...amountsOf(use, { lost: use.busy, overhead: 0, work: 0 }) } };
    }),
  ];
}

type BusyTime = Lines<'lost' | 'overhead' | 'work'>;

function amountsOf(use: ReturnType<CoreUse>, busy: BusyTime): Pick<LedgerEntry, 'core' | 'wall'> {
  return {
    core: { ...linesOf(IDLE_LINES, (line) => use[line]), ...busy },
    wall: linesOf(WALL_LINES, (line) => use[line]),
  };
}

/** The tasks' own times can add up to more than their cores had, so they are scaled to fit. */
function stagePostings(period: Period, useIn: CoreUse): Posting[] {
  if (period.stages.length === 0) return [];
  const stages = period.stages.map((stage) => ({ stage, ...busyTimeOf(stage, period) }));
  const reported = sum(stages.map(({ lost, overhead, work }) => lost + overhead + work));
  const { busy } = useIn(period);
  const scale = Math.min(1, ratio(busy, reported) ?? 1);
  const leftByEarlierStages = Math.max(0, busy - reported) / stages.length;
  return stages.map(({ stage, lost, overhead, work }) => ({
    from: stage.from,
    entry: {
      phase: 'stage',
      queryId: stage.queryId,
      jobId: stage.jobId,
      stageId: stage.id,
      attempt: stage.attempt,
      ...amountsOf(useIn(stage), {
        lost: lost * scale + leftByEarlierStages,
        overhead: overhead * scale,
        work: work * scale,
      }),
    },
  }));
}

function busyTimeOf({ tasks, taskCpus, isLost }: ScheduledStage, period: Span): BusyTime {
  let [lost, used] = [0, 0];
  visitAttempts(tasks, (from, to, isAttemptLost) => {
    const ms = overlapOf({ from, to }, period) * taskCpus;
    if (isLost || isAttemptLost) lost += ms;
    else used += ms;
  });
  const { deserialization, gc, fetchWait, handover } = tasks.overheadMs;
  const overhead = used * (ratio(deserialization + gc + fetchWait + handover, sum(tasks.durations)) ?? 0);
  return { lost, overhead, work: used - overhead };
}

/** Adds up the driver's stretches in one phase of one query. */
export function mergeEntries(entries: readonly LedgerEntry[]): LedgerEntry[] {
  const keyOf = ({ phase, queryId, jobId, stageId, attempt }: LedgerEntry): string =>
    [phase, queryId, jobId, stageId, attempt].join();
  return [...groupBy(entries, keyOf).values()].map((parts) =>
    parts.length === 1 ? parts[0] : { ...parts[0], ...totalOf(parts) },
  );
}

export function ledgerOf(schedule: Schedule, entries: readonly LedgerEntry[]): Ledger {
  const heldCoreMs = schedule.cores.area(schedule);
  const total = totalOf(entries);
  const core = inWholeMs(CORE_LINES, total.core, heldCoreMs);
  return {
    heldCoreMs,
    core,
    wall: inWholeMs(WALL_LINES, total.wall, lengthOf(schedule)),
    unexplained: linesOf(WASTE_LINES, (line) => Math.min(core[line], Math.round(total.unexplained[line]))),
    estimated: isEstimated(schedule),
  };
}

export const isEstimated = ({ coresAreEstimated, stages }: Schedule): boolean =>
  coresAreEstimated || stages.some(({ tasks }) => tasks.estimated);

/** The largest line takes the rounding, so that the lines add up exactly. */
function inWholeMs<Line extends string>(
  names: readonly Line[],
  lines: Lines<Line>,
  whole: number,
): Lines<Line> {
  const largest = maxBy(names, (name) => lines[name]);
  const others = sum(names.filter((name) => name !== largest).map((name) => Math.floor(lines[name] + 1e-3)));
  return linesOf(names, (name) => (name === largest ? whole - others : Math.floor(lines[name] + 1e-3)));
}
