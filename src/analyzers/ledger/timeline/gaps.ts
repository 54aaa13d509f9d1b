import { sum } from '../../../base/statistics.js';
import { nameOfPlainJob, type DriverGap, type DriverGaps } from '../../../model/account/core-timeline.js';
import type { Schedule, ScheduledStage } from '../../../model/account/schedule.js';

const MOST_GAPS = 30;

/** The periods after the start-up in which no stage ran. They add up to the ledger's `driver` line. */
export function gapsOf({ periods, readyAt }: Schedule, origin: number, earlier?: DriverGaps): DriverGaps {
  const gaps = periods.flatMap(({ from, to, stages }, index): DriverGap | [] => {
    const start = Math.max(from, readyAt);
    if (stages.length > 0 || to <= start) return [];
    return { startMs: start - origin, ms: to - start, nextQuery: queryOf(periods[index + 1]?.stages[0]) };
  });
  return {
    count: (earlier?.count ?? 0) + gaps.length,
    ms: (earlier?.ms ?? 0) + sum(gaps.map(({ ms }) => ms)),
    longest: [...(earlier?.longest ?? []), ...gaps].sort((a, b) => b.ms - a.ms).slice(0, MOST_GAPS),
  };
}

function queryOf(stage: ScheduledStage | undefined): string | null {
  if (stage?.queryId !== undefined) return String(stage.queryId);
  return stage?.jobId === undefined ? null : nameOfPlainJob(stage.jobId);
}
