import { Alerting } from '../alerts/alerting.js';
import type { Channel } from '../alerts/channel.js';
import { analyzeQuery } from '../analyzers/analyze.js';
import { assessCompleteness } from '../history/completeness.js';
import { readFacts } from '../history/facts.js';
import { storeVerdict } from '../history/findings.js';
import { profileEndedStages } from '../history/profiles.js';
import { recordEvents, rowsOfRun } from '../history/record/index.js';
import { summarizeRun } from '../history/runs.js';
import { staleScopes, type RunRows } from '../history/scope.js';
import type { Store } from '../history/store.js';
import type { Envelope } from '../listener/envelope.js';
import type { RunEvents, RunRef, RunSummary } from '../model/run.js';
import { groupBy } from '../model/statistics.js';
import { DEFAULT_CONFIG, type Config } from './config.js';

/** History, analyzers and outbox: the part that files, the engine and Kafka all share. */
export class Pipeline {
  readonly alerts: Alerting;

  constructor(
    readonly store: Store,
    channel: Channel,
    readonly config: Config = DEFAULT_CONFIG,
  ) {
    this.alerts = new Alerting(store, channel);
  }

  /** Events, the findings that follow from them, their alerts and whatever `alongside` writes commit together. */
  ingest(batches: readonly RunEvents[], alongside?: () => void): void {
    this.store.transaction(() => {
      for (const batch of batches) this.#review(recordEvents(this.store, batch), batch);
      alongside?.();
    });
  }

  /** Stores without analyzing, for a reader that has more at hand. The run's next `ingest` catches up. */
  record(batches: readonly RunEvents[]): void {
    this.store.transaction(() => {
      for (const batch of batches) recordEvents(this.store, batch);
    });
  }

  summaryOf(run: RunRef): RunSummary {
    return summarizeRun(rowsOfRun(this.store, run));
  }

  #review(rows: RunRows, { runId, appId, backfill }: RunEvents): void {
    profileEndedStages(rows);
    assessCompleteness(rows);
    const scopes = staleScopes(rows);
    for (const scope of scopes) storeVerdict(rows, scope, analyzeQuery(readFacts(rows, scope), this.config));
    if (scopes.length > 0) this.alerts.decide(rows, { runId, appId, backfill, now: Date.now() });
  }
}

/** One batch for each run, in the order of its events. */
export function batchesOf(envelopes: readonly Envelope[], backfill: boolean): RunEvents[] {
  return [...groupBy(envelopes, (envelope) => envelope.runId).values()].map((ofRun) => ({
    runId: ofRun[0].runId,
    appId: ofRun[0].appId,
    events: ofRun.flatMap((envelope) => envelope.event ?? []),
    backfill,
  }));
}
