import { Alerting } from '../alerts/alerting.js';
import type { Channel } from '../alerts/delivery/channel.js';
import { SYSTEM_CLOCK, type Clock } from '../base/clock.js';
import { Router } from '../alerts/policy/router.js';
import { analyzeQuery } from '../analyzers/analyze.js';
import { seriesEntryOf } from '../analyzers/compare/series.js';
import { withAttempts } from '../analyzers/advice/attempts.js';
import { rulesFor } from '../analyzers/rule-config.js';
import { assessCompleteness } from '../history/runs/completeness.js';
import { readFacts } from '../history/facts/query.js';
import { storeVerdict } from '../history/runs/findings.js';
import { countProblems, updateWaste } from '../history/runs/problems.js';
import { profileEndedStages } from '../history/record/profiles.js';
import { recordEvents, rowsOfRun } from '../history/record/index.js';
import { endPause, pauseReviews, postponeReview, sizeOf } from '../history/runs/review-pauses.js';
import { readRunSummary } from '../views/runs/summary.js';
import { staleScopes, type StoredRun } from '../history/scope.js';
import type { Store } from '../history/store.js';
import { storeTiming } from '../history/facts/timings.js';
import { attemptsAt } from '../history/runs/verifications.js';
import type { QueryFacts } from '../model/facts.js';
import type { RunEvents, RunRef } from '../model/run.js';
import type { RunSummary } from '../views/schemas/run.js';
import { EVENT } from '../spark/events/event-names.js';
import { DEFAULT_CONFIG, type Config } from './config.js';

/** History, analyzers and outbox: the part that files, the engine and Kafka all share. */
export class Pipeline {
  readonly alerts: Alerting;

  constructor(
    readonly store: Store,
    channel: Channel,
    readonly config: Config = DEFAULT_CONFIG,
    /** The channels that the config's routes name. Without its channel, a route leads to the default one. */
    routed: readonly Channel[] = [],
    readonly clock: Clock = SYSTEM_CLOCK,
  ) {
    this.alerts = new Alerting(store, {
      router: new Router(config.routes, channel, routed),
      options: config.alerts,
      clock,
      isChecked: (job, rule) => rulesFor(job, config).some(([{ name }]) => name === rule),
    });
  }

  /** Events, the findings that follow from them and their alerts commit together. */
  ingest(batches: readonly RunEvents[]): void {
    this.store.transaction(() => {
      for (const batch of batches) this.#review(this.#record(batch), batch.backfill);
    });
  }

  /**
   * As `ingest`, for a stream of small batches. A large run is reviewed only after a pause, or at its end.
   * If its events stop during a pause, the caller has to come back with `ingest`.
   */
  ingestLive(batches: readonly RunEvents[]): void {
    this.store.transaction(() => {
      for (const batch of batches) {
        const rows = this.#record(batch);
        const isEnding = batch.events.some(({ Event }) => Event === EVENT.applicationEnd);
        if (!isEnding && postponeReview(rows, batch.backfill, this.clock.now())) continue;
        const size = this.#review(rows, batch.backfill) + countProblems(rows);
        if (!isEnding) pauseReviews(rows, size, this.clock.now());
      }
    });
  }

  summaryOf(run: RunRef): RunSummary {
    return readRunSummary(rowsOfRun(this.store, run));
  }

  #record(batch: RunEvents): StoredRun {
    const rows = recordEvents(this.store, batch);
    profileEndedStages(rows);
    return rows;
  }

  /** Returns the size of the largest query that it judged. */
  #review(rows: StoredRun, backfill: boolean): number {
    const hasNews = endPause(rows) || !backfill;
    assessCompleteness(rows);
    const sizes = staleScopes(rows).map((scope) => sizeOf(this.#judge(rows, scope)));
    if (sizes.length > 0) updateWaste(rows);
    this.alerts.decide(rows, { judged: sizes.length > 0, backfill: !hasNews });
    return sizes.reduce((a, b) => Math.max(a, b), 0);
  }

  #judge(rows: StoredRun, scope: number): QueryFacts {
    const query = readFacts(rows, scope);
    const verdict = analyzeQuery(query, this.config);
    const informed = verdict.findings.map((finding) =>
      withAttempts(finding, query, attemptsAt(this.store, finding)),
    );
    storeVerdict(rows, scope, { ...verdict, findings: informed });
    storeTiming(rows, scope, seriesEntryOf(query));
    return query;
  }
}
