import { groupBy } from '../../base/statistics.js';
import { storedRunOf } from '../../history/record/index.js';
import { isStorageFault, type Store } from '../../history/store.js';
import { hasReceivedUpTo, noteArrival, noteWholeLog, type Arrival } from '../../history/stream/arrivals.js';
import { quarantine } from '../../history/stream/quarantine.js';
import { storedOffset, storeOffset } from '../../history/stream/stream-position.js';
import { batchesOf, type Envelope } from '../../listener/envelope.js';
import type { Received, ReceivedBatch } from '../../listener/kafka/consume/consumer.js';
import { endsWholeLog } from '../../listener/log/parse/log-parser.js';
import { type Pipeline } from '../pipeline.js';

export interface Source {
  readonly topic: string;
  /** Treat every event as a backfill, whatever its record says. */
  readonly backfill: boolean;
}

/**
 * Commits a batch's events, their findings and alerts, and the next offset in one transaction. Returns each record's
 * outcome. If another process has moved the partition's offset, it commits nothing and returns undefined.
 */
export function ingestBatch(
  pipeline: Pipeline,
  source: Source,
  batch: ReceivedBatch,
): Received[] | undefined {
  const { store } = pipeline;
  const place = { topic: source.topic, partition: batch.partition };
  const now = Date.now();

  const storeEvents = (records: readonly Received[]): void => {
    const events = records.filter((record) => record.kind === 'event');
    const byAge = groupBy(events, (event) => source.backfill || event.backfill);
    // A log that was shipped while its application still ran has backfill events first, and live events after them.
    for (const backfill of [true, false]) {
      const envelopes = byAge.get(backfill)?.map((event) => event.envelope) ?? [];
      for (const ofRun of groupBy(envelopes, (envelope) => envelope.runId).values())
        noteRun(store, ofRun, { ...place, backfill });
      pipeline.ingestLive(batchesOf(envelopes, backfill));
    }
  };

  const commit = (storeAll: () => Received[]): Received[] | undefined =>
    store.transaction(() => {
      // A member that has lost a partition learns of it only at its next heartbeat.
      if (storedOffset(store, place) !== batch.previousOffset) return undefined;
      const records = storeAll();
      for (const record of records) if (record.kind === 'rejected') quarantine(store, place, record, now);
      storeOffset(store, place, batch.nextOffset);
      return records;
    });

  try {
    return commit(() => {
      storeEvents(batch.records);
      return batch.records;
    });
  } catch (error) {
    if (isStorageFault(error)) throw error;
    // One bad event must not stop the stream, so the records are stored one by one to find it.
    return commit(() => batch.records.map((record) => storeOrReject(store, record, storeEvents)));
  }
}

function storeOrReject(store: Store, record: Received, storeEvents: (records: Received[]) => void): Received {
  try {
    // Inside a transaction, this makes a savepoint.
    store.database.transaction(storeEvents)([record]);
    return record;
  } catch (error) {
    if (isStorageFault(error) || !(error instanceof Error)) throw error;
    // The error's message is left out, since it may quote the event.
    return {
      kind: 'rejected',
      offset: record.offset,
      reason: `storing or analyzing it failed (${error.name})`,
    };
  }
}

/** Is called before the events are stored, so that the rules and the alert already know of any missing events. */
function noteRun(
  store: Store,
  envelopes: [Envelope, ...Envelope[]],
  arrival: Omit<Arrival, 'sequenceNumbers'>,
): void {
  const stored = storedRunOf(store, envelopes[0]);
  noteArrival(stored, { ...arrival, sequenceNumbers: envelopes.map(({ seq }) => seq) });
  if (envelopes.some((envelope) => endsWholeLog(envelope) && hasReceivedUpTo(stored, envelope.seq)))
    noteWholeLog(stored);
}
