import { storedRunOf } from '../../history/record/index.js';
import { noteFailedReview } from '../../history/runs/completeness.js';
import { endPause } from '../../history/runs/review-pauses.js';
import { isStorageFault, type Store } from '../../history/store.js';
import type { RunRef } from '../../model/run.js';
import type { ServiceLog } from '../service-log.js';

/**
 * Runs a review that no Kafka record has triggered, so that there is no record to quarantine if it throws. One run that
 * cannot be analyzed must not stop the service: its review is rolled back, and the run is marked as incomplete.
 * Call it inside a transaction.
 */
export function reviewContained(store: Store, run: RunRef, log: ServiceLog, review: () => void): void {
  try {
    // Inside a transaction, this makes a savepoint.
    store.database.transaction(review)();
  } catch (error) {
    if (isStorageFault(error) || !(error instanceof Error)) throw error;
    const storedRun = storedRunOf(store, run);
    // A review that stayed owed would fail again at every poll.
    for (const subject of ['queries', 'application'] as const) endPause(storedRun, subject);
    noteFailedReview(storedRun);
    const { runId, appId } = run;
    // The error's message is left out, since it may quote an event.
    log.warn(`Analyzing ${appId} failed (${error.name}). The run is marked as incomplete.`, { runId, appId });
  }
}
