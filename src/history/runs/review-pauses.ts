/**
 * A review reads the whole of each query that has changed, and all of the run's problems. Doing that
 * at every stage of a large run would cost the square of its size, so a pause follows in step with the size.
 */
import type { QueryFacts } from '../../model/facts.js';
import type { RunRef } from '../../model/run.js';
import type { StoredRun } from '../scope.js';
import type { Store } from '../store.js';

/** Up to this many stages and problems, a review takes milliseconds and no pause follows. */
const SMALL_REVIEW = 20;
/** Some hundreds of times what a review spends on a stage or a problem. */
const PAUSE_MS_EACH = 100;
/** Reading this many operators costs about as much as one stage. */
const OPERATORS_PER_STAGE = 10;

/** A clock that was set back ends the pause, instead of making it longer. */
const LASTS = '? BETWEEN began_at AND ends_at';

/** In stages. The plan counts too, as it is read whole before most of its stages have run. */
export function sizeOf({ stages, planVersions }: QueryFacts): number {
  return stages.length + Math.floor((planVersions.at(-1)?.nodes ?? 0) / OPERATORS_PER_STAGE);
}

/** `size` is that of the largest query that the review has judged, and one for each of the run's problems. */
export function pauseReviews({ store, run }: StoredRun, size: number, now: number): void {
  if (size <= SMALL_REVIEW) return;
  const sql = 'INSERT INTO sw_review_pauses (run, began_at, ends_at) VALUES (?, ?, ?)';
  store.run(sql, run, now, now + size * PAUSE_MS_EACH);
}

/** Notes that a review is owed, if the run is in a pause. Tells whether it is. */
export function postponeReview({ store, run }: StoredRun, backfill: boolean, now: number): boolean {
  const sql = `UPDATE sw_review_pauses SET backfill = coalesce(backfill, 1) AND ? WHERE run = ? AND ${LASTS}`;
  return store.run(sql, Number(backfill), run, now) > 0;
}

/** Tells whether news came during the pause, as against a backfill or nothing. */
export function endPause({ store, run }: StoredRun): boolean {
  const sql = 'DELETE FROM sw_review_pauses WHERE run = ? RETURNING backfill';
  return store.get<{ backfill: number | null }>(sql, run)?.backfill === 0;
}

/** The topic's runs that are owed a review, and whose pause is over at `now`. */
export function postponedRuns(store: Store, topic: string, now: number): RunRef[] {
  return store.all(
    `SELECT run_id AS runId, app_id AS appId FROM sw_review_pauses p CROSS JOIN sw_runs USING (run) JOIN sw_arrivals USING (run)
     WHERE p.backfill IS NOT NULL AND topic = ? AND NOT ${LASTS}`,
    topic,
    now,
  );
}
