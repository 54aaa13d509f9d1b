import { Alerting } from '../alerts/alerting.js';
import type { Channel } from '../alerts/delivery/channel.js';
import { Router } from '../alerts/policy/router.js';
import { rulesFor } from '../analyzers/rule-config.js';
import type { AnyRule } from '../analyzers/rule.js';
import { RULES } from '../analyzers/rules/index.js';
import { SYSTEM_CLOCK, type Clock } from '../base/clock.js';
import { priceRun } from '../history/money/rates.js';
import { recordLiveness } from '../history/record/application.js';
import { recordEvents, storedRunOf } from '../history/record/index.js';
import { profileEndedStages } from '../history/record/profiles.js';
import { assessCompleteness } from '../history/runs/completeness.js';
import { noteOutcome } from '../history/runs/outcome.js';
import { countProblems, updateWaste } from '../history/runs/problems.js';
import { endPause, pauseReviews, postponeReview } from '../history/runs/review-pauses.js';
import { isComplete } from '../history/runs/run-info.js';
import { noteSurvivals, takeRestartedAttempts } from '../history/runs/setbacks.js';
import {
  APPLICATION_SCOPE,
  hasSucceeded,
  isStale,
  markStale,
  staleQueryScopes,
  type StoredRun,
} from '../history/scope.js';
import type { Store } from '../history/store.js';
import type { RunEvents, RunRef } from '../model/run.js';
import { EVENT } from '../spark/events/event-names.js';
import { readRunSummary } from '../views/runs/summary.js';
import type { RunSummary } from '../views/schemas/run.js';
import { DEFAULT_CONFIG, type Config } from './config.js';
import { judgeApplication, judgeQuery, settleRemedies, type RuleSet } from './judge.js';
import { recordSavings } from './money/record-savings.js';

/** Stores events, judges them and decides their alerts. Log files, the bundled engine and Kafka all come through here. */
export class Pipeline {
  readonly alerts: Alerting;
  readonly #ruleSet: RuleSet;

  constructor(
    readonly store: Store,
    channel: Channel,
    readonly config: Config = DEFAULT_CONFIG,
    /** The channels that the config's routes name. Without its channel, a route leads to the default one. */
    routed: readonly Channel[] = [],
    readonly clock: Clock = SYSTEM_CLOCK,
    rules: readonly AnyRule[] = RULES,
  ) {
    this.#ruleSet = { rules, config };
    this.alerts = new Alerting(store, {
      router: new Router(config.routes, channel, routed),
      options: config.alerts,
      clock,
      isChecked: (job, rule) => rulesFor(job, config, rules).some(([{ name }]) => name === rule),
    });
  }

  /** Events, the findings that follow from them and their alerts commit together. */
  ingest(batches: readonly RunEvents[]): void {
    this.store.transaction(() => {
      for (const batch of batches) this.#review(this.#record(batch), batch.backfill);
    });
  }

  /**
   * Like `ingest`, for a stream of small batches. A large run is reviewed only after a pause, or at its end.
   * If its events stop during a pause, the caller must later call `review` or `reviewPostponed`.
   */
  ingestLive(batches: readonly RunEvents[]): void {
    this.store.transaction(() => {
      for (const batch of batches) {
        recordLiveness(storedRunOf(this.store, batch), true);
        const stored = this.#record(batch);
        const now = this.clock.now();
        if (batch.events.some(({ Event }) => Event === EVENT.applicationEnd)) {
          this.#review(stored, batch.backfill);
        } else if (!postponeReview(stored, 'queries', batch.backfill, now)) {
          const size = this.#review(stored, batch.backfill, now) + countProblems(stored);
          pauseReviews(stored, 'queries', size, this.clock.now());
        }
      }
    });
  }

  /** Judges all that has changed in a stored run, and decides its alerts. A backfill sends no alerts. */
  review({ backfill, ...run }: Omit<RunEvents, 'events'>): void {
    this.store.transaction(() => this.#review(storedRunOf(this.store, run), backfill));
  }

  /**
   * Does a part of a coming `review` while the rest of the log is still being read on another thread. It judges the
   * queries that have succeeded, but for the newest, which leaves that review something to conclude.
   */
  judgeAhead(stored: StoredRun): void {
    for (const scope of staleQueryScopes(stored).slice(0, -1))
      if (hasSucceeded(stored, scope)) judgeQuery(stored, scope, this.#ruleSet);
  }

  /** Like `review`, for a live run that will send no more events, whether or not its end has come. */
  closeLive(run: Omit<RunEvents, 'events'>): void {
    this.store.transaction(() => {
      recordLiveness(storedRunOf(this.store, run), false);
      this.review(run);
    });
  }

  /** Runs the review that a pause postponed. It alerts only if an event during the pause was not a backfill. */
  reviewPostponed(run: RunRef, time: number): void {
    this.store.transaction(() => this.#review(storedRunOf(this.store, run), true, time));
  }

  summaryOf(run: RunRef): RunSummary {
    return readRunSummary(storedRunOf(this.store, run));
  }

  #record(batch: RunEvents): StoredRun {
    const stored = recordEvents(this.store, batch);
    profileEndedStages(stored);
    return stored;
  }

  /**
   * Returns the size of the largest query that it judged.
   * @param liveAt The time of a review of a live run. Without it, the application's pause is ignored.
   */
  #review(stored: StoredRun, backfill: boolean, liveAt?: number): number {
    let mayAlert = endPause(stored, 'queries') || !backfill;
    const wasComplete = isComplete(stored);
    assessCompleteness(stored);
    noteOutcome(stored);
    noteSurvivals(stored);
    const sizes = staleQueryScopes(stored).map((scope) => judgeQuery(stored, scope, this.#ruleSet));
    let judged = sizes.length > 0;
    // The queries' findings get their cost and severity from the application's account.
    if (judged) markStale(stored, APPLICATION_SCOPE);

    const isLive = liveAt !== undefined;
    let isAccounted = false;
    if (
      isStale(stored, APPLICATION_SCOPE) &&
      !(isLive && postponeReview(stored, 'application', !mayAlert, liveAt))
    ) {
      mayAlert = endPause(stored, 'application') || mayAlert;
      const { size, changed } = judgeApplication(stored, this.#ruleSet, isLive);
      if (isLive) pauseReviews(stored, 'application', size, this.clock.now());
      judged ||= changed;
      isAccounted = true;
    }

    if (judged) {
      settleRemedies(stored);
      updateWaste(stored);
    }
    if (isAccounted) {
      priceRun(stored, !wasComplete);
      recordSavings(stored, this.#ruleSet);
    }
    this.alerts.decide(stored, { judged, backfill: !mayAlert });
    for (const earlier of takeRestartedAttempts(stored)) {
      markStale(earlier, APPLICATION_SCOPE);
      this.#review(earlier, !mayAlert);
    }
    return sizes.reduce((a, b) => Math.max(a, b), 0);
  }
}
