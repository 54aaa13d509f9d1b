/** A run's timeline of cores, and its curve of sizes. */
import { scheduleOf } from '../../analyzers/ledger/schedule.js';
import { coreTimelineOf } from '../../analyzers/ledger/timeline/core-timeline.js';
import { simulate } from '../../analyzers/replay/simulation.js';
import { readApplicationFacts } from '../../history/facts/application.js';
import {
  isWithinSize,
  MEDIUM_RUN,
  readCoreCharts,
  readTimelineContext,
} from '../../history/ledger/core-charts.js';
import { APPLICATION_SCOPE, isStale, type StoredRun } from '../../history/scope.js';
import type { CoreTimeline } from '../schemas/pages/core-timeline.js';
import type { Simulation } from '../schemas/simulation.js';

/**
 * A large run has no stored charts until it is judged, and none if an older release stored it. Up to this size, counted
 * in tasks, its page works the timeline out in a quarter of a second.
 */
export const MOST_TO_CHART = 40_000;

/** Each is null where it is not stored and would keep the page waiting. */
export function readCores(stored: StoredRun): {
  timeline: CoreTimeline | null;
  simulation: Simulation | null;
} {
  const application = readApplicationFacts(stored);
  const names = { runId: application.runId, job: application.job };
  const charts = readCoreCharts(stored);
  if (charts) {
    const isBehind = isStale(stored, APPLICATION_SCOPE);
    return {
      timeline: { ...charts.timeline, isBehind },
      simulation: charts.simulation && !isBehind ? { ...names, ...charts.simulation } : null,
    };
  }

  if (!isWithinSize(stored, MOST_TO_CHART)) return { timeline: null, simulation: null };
  const schedule = scheduleOf(application);
  return {
    timeline: { ...coreTimelineOf(application, schedule, readTimelineContext(stored)), isBehind: false },
    simulation: isWithinSize(stored, MEDIUM_RUN)
      ? { ...names, ...simulate(application, undefined, schedule) }
      : null,
  };
}
