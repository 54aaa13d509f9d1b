/** Works out the charts of a large run while its schedule is at hand, so that its page need not. */
import { coreTimelineOf } from '../analyzers/ledger/timeline/core-timeline.js';
import { simulate } from '../analyzers/replay/simulation.js';
import {
  dropCoreCharts,
  isWithinSize,
  MEDIUM_RUN,
  readTimelineContext,
  SMALL_RUN,
  storeCoreCharts,
} from '../history/ledger/core-charts.js';
import type { StoredRun } from '../history/scope.js';
import type { Schedule } from '../model/account/schedule.js';
import type { ApplicationFacts } from '../model/facts/application-facts.js';

/** Call it once the run's findings are stored. */
export function chartIfLarge(
  stored: StoredRun,
  application: ApplicationFacts,
  schedule: Schedule,
  isLive: boolean,
): void {
  const isClosed = application.closedUntil !== undefined;
  // The next review would make a dozen replays useless. A closed run is refused after one.
  const isGrowing = isLive && !application.ended && !isClosed;
  if (!isClosed && isWithinSize(stored, isGrowing ? MEDIUM_RUN : SMALL_RUN)) {
    // A run that was taken to be over has charts, and can come back to life.
    dropCoreCharts(stored);
    return;
  }
  storeCoreCharts(stored, {
    timeline: coreTimelineOf(application, schedule, readTimelineContext(stored)),
    simulation: isGrowing ? null : simulate(application, undefined, schedule),
  });
}
