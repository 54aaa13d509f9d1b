/** Puts a run's schedule on a time axis, in a size that does not grow with the run. */
import { lengthOf } from '../../../base/steps.js';
import type { CoreTimeline, QueryLanes } from '../../../model/account/core-timeline.js';
import type { Schedule } from '../../../model/account/schedule.js';
import type { ApplicationFacts } from '../../../model/facts/application-facts.js';
import { isEstimated } from '../ledger.js';
import { areasOf } from './areas.js';
import { gapsOf } from './gaps.js';
import { lossesOf } from './losses.js';
import { queryLanesOf } from './query-lanes.js';
import { timedQueriesOf } from './timed-queries.js';

interface TimelineOptions {
  /** The ids of the queries that a finding names. */
  readonly withFindings: ReadonlySet<string>;
  /** The timeline up to the moment at which the run's books were closed. The result goes on from it. */
  readonly closed?: CoreTimeline;
  /** The result will be the `closed` of a later one. */
  readonly isClosing?: boolean;
}

export function coreTimelineOf(
  application: ApplicationFacts,
  schedule: Schedule,
  { withFindings, closed, isClosing = false }: TimelineOptions,
): CoreTimeline {
  const origin = schedule.from - (closed?.ms ?? 0);
  const ms = schedule.to - origin;
  const queries = timedQueriesOf(application, { origin, withFindings, isClosing });
  const startupMs = Math.min(lengthOf(schedule), schedule.readyAt - schedule.from);
  return {
    ms,
    startupMs: closed?.startupMs ?? startupMs,
    peakCores: Math.max(closed?.peakCores ?? 0, schedule.cores.peak),
    estimated: closed?.estimated === true || isEstimated(schedule),
    isPartial: closed?.isPartial ?? application.closedUntil !== undefined,
    areas: areasOf(schedule, origin, closed?.areas),
    queries: queryLanesOf(queries, ms, closed && markedAnew(closed.queries, withFindings)),
    gaps: gapsOf(schedule, origin, closed?.gaps),
    losses: lossesOf(application, origin, closed?.losses),
  };
}

/** As a run goes on, a finding about the whole application can come to name another query. */
function markedAnew({ lanes, others }: QueryLanes, withFindings: ReadonlySet<string>): QueryLanes {
  return {
    lanes: lanes.map((lane) => lane.map((query) => ({ ...query, hasFindings: withFindings.has(query.id) }))),
    others,
  };
}
