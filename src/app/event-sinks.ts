/** Where the bundled engine's events go. */
import type { Envelope } from '../listener/envelope.js';
import { EVENT } from '../spark/event-names.js';
import { batchesOf, type Pipeline } from './pipeline.js';

export interface EventSink {
  write(envelopes: readonly Envelope[]): void;
  close(): unknown;
}

const WORTH_A_REVIEW = new Set<string>([EVENT.stageCompleted, EVENT.queryEnd]);
/** The rules share a thread with the planner, so running them at every stage would pass for re-plan overhead. */
const REVIEW_SPACING_MS = 1000;
const MAX_WAITING_EVENTS = 5000;

export function historySink(pipeline: Pipeline, backfill = false): EventSink {
  const waiting: Envelope[] = [];
  let reviewedAt = Date.now();
  const flush = (): void => {
    pipeline.ingest(batchesOf(waiting.splice(0), backfill));
    reviewedAt = Date.now();
  };
  return {
    write(envelopes) {
      waiting.push(...envelopes);
      const due =
        envelopes.some(({ name }) => WORTH_A_REVIEW.has(name)) &&
        Date.now() - reviewedAt >= REVIEW_SPACING_MS;
      if (due || waiting.length >= MAX_WAITING_EVENTS) flush();
    },
    close: flush,
  };
}
