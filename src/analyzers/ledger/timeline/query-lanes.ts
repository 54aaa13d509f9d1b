/** Chooses the queries that get a bar of their own, and merges the rest. */
import {
  endOf,
  type Interval,
  type MergedQueries,
  type QueryLanes,
  type TimedQuery,
} from '../../../model/account/core-timeline.js';

export const MOST_BARS = 60;
export const MOST_LANES = 6;
/** Merged queries that lie closer together than this share of the run are one bar. */
const LEAST_DISTANCE = 0.01;

/** @param earlier The queries that ended before these. They compete for the bars again. */
export function queryLanesOf(queries: readonly TimedQuery[], ms: number, earlier?: QueryLanes): QueryLanes {
  const lanes: TimedQuery[][] = [];
  const others = [...(earlier?.others ?? [])];
  let bars = 0;
  for (const query of byImportance([...(earlier?.lanes.flat() ?? []), ...queries])) {
    const lane = bars < MOST_BARS ? freeLaneFor(query, lanes) : undefined;
    if (lane) {
      lane.push(query);
      bars++;
    } else others.push(asMerged(query));
  }
  return { lanes: lanes.map((lane) => lane.sort(byStart)), others: merge(others, LEAST_DISTANCE * ms) };
}

/**
 * Takes in turn the longest, the latest that failed and the longest with a finding, so that thousands of one kind do
 * not crowd out the others. The latest failure is the one that ends a run.
 */
function byImportance(queries: readonly TimedQuery[]): Set<TimedQuery> {
  const longest = queries.toSorted((a, b) => b.ms - a.ms);
  const failed = queries.filter(({ status }) => status === 'failed').sort((a, b) => endOf(b) - endOf(a));
  const flagged = longest.filter(({ hasFindings }) => hasFindings);
  const ranked = new Set<TimedQuery>();
  for (const rank of longest.keys()) {
    for (const query of [longest[rank], failed[rank], flagged[rank]]) if (query) ranked.add(query);
  }
  return ranked;
}

function freeLaneFor(query: Interval, lanes: TimedQuery[][]): TimedQuery[] | undefined {
  const isApart = (other: Interval): boolean =>
    endOf(other) <= query.startMs || endOf(query) <= other.startMs;
  const free = lanes.find((lane) => lane.every(isApart));
  if (free || lanes.length === MOST_LANES) return free;
  lanes.push([]);
  return lanes.at(-1);
}

const byStart = (a: Interval, b: Interval): number => a.startMs - b.startMs;

function asMerged({ startMs, ms, status, hasFindings }: TimedQuery): MergedQueries {
  return { startMs, ms, count: 1, failed: Number(status === 'failed'), withFindings: Number(hasFindings) };
}

function merge(parts: MergedQueries[], distanceMs: number): MergedQueries[] {
  const merged: MergedQueries[] = [];
  for (const part of parts.sort(byStart)) {
    const last = merged.at(-1);
    if (!last || part.startMs > endOf(last) + distanceMs) merged.push(part);
    else
      merged[merged.length - 1] = {
        startMs: last.startMs,
        ms: Math.max(last.ms, endOf(part) - last.startMs),
        count: last.count + part.count,
        failed: last.failed + part.failed,
        withFindings: last.withFindings + part.withFindings,
      };
  }
  return merged;
}
