import { consumerGroupOf, quarantine, storedOffset, storeOffset } from '../history/stream-position.js';
import type { KafkaOptions } from '../listener/kafka/client.js';
import { consume, type ReceivedBatch } from '../listener/kafka/consumer.js';
import { batchesOf, type Pipeline } from './pipeline.js';

export interface WatchOptions extends KafkaOptions {
  readonly group?: string;
  readonly until: 'caught-up' | 'aborted';
  readonly signal: AbortSignal;
  readonly log: (message: string) => void;
}

/** Kafka to SQLite to Slack. The two halves meet only in the outbox, so a slow Slack holds up no event. */
export async function watch(pipeline: Pipeline, options: WatchOptions): Promise<void> {
  const { store, alerts } = pipeline;
  const { topic, log } = options;
  const stop = new AbortController();
  const signal = AbortSignal.any([options.signal, stop.signal]);

  const consuming = consume({
    ...options,
    signal,
    group: options.group ?? consumerGroupOf(store),
    storedOffset: (partition) => storedOffset(store, { topic, partition }),
    onBatch: (batch) => {
      ingestBatch(pipeline, options, batch);
    },
    onReady: () => {
      log(`Watching ${topic}. Reports go to ${alerts.destination}.`);
    },
  });
  const delivering = alerts.run(signal, (error) => {
    log(
      error.trouble.kind === 'rejected'
        ? error.message
        : `${error.message} The report is kept, and will be tried again.`,
    );
  });

  // Whichever half ends first, the other finishes its step before the store can be closed.
  const halves = [consuming, delivering].map((half) =>
    half.finally(() => {
      stop.abort();
    }),
  );
  await Promise.allSettled(halves);
  await Promise.all(halves);
}

function ingestBatch(
  pipeline: Pipeline,
  { topic, log }: WatchOptions,
  { partition, records, nextOffset }: ReceivedBatch,
): void {
  const events = records.filter((record) => record.kind === 'event');
  const rejects = records.filter((record) => record.kind === 'rejected');
  // A log shipped while its application still ran is a backfill first and news afterwards.
  const batches = [true, false].flatMap((backfill) =>
    batchesOf(
      events.filter((event) => event.backfill === backfill).map((event) => event.envelope),
      backfill,
    ),
  );
  pipeline.ingest(batches, () => {
    for (const { offset, reason } of rejects)
      quarantine(pipeline.store, { topic, partition }, offset, reason);
    storeOffset(pipeline.store, { topic, partition }, nextOffset);
  });
  for (const { offset, reason } of rejects)
    log(`Quarantined offset ${offset} of partition ${partition}: ${reason}.`);
}
