import { hasReceivedUpTo, noteArrival, noteWholeLog, type Arrival } from '../../history/stream/arrivals.js';
import { quarantine } from '../../history/stream/quarantine.js';
import { rowsOfRun } from '../../history/record/index.js';
import { isStorageFault, type Store } from '../../history/store.js';
import { storedOffset, storeOffset } from '../../history/stream/stream-position.js';
import { batchesOf, type Envelope } from '../../listener/envelope.js';
import type { Received, ReceivedBatch } from '../../listener/kafka/consume/consumer.js';
import { closesWholeLog } from '../../listener/log/parse/log-parser.js';
import { groupBy } from '../../base/statistics.js';
import { type Pipeline } from '../pipeline.js';

export interface Source {
  readonly topic: string;
  /** Takes every event for a backfill, whatever its record says. */
  readonly backfill: boolean;
}

/**
 * Commits a batch's events, all that follows from them, and the offset after them. Returns what became of
 * each record, or commits nothing and returns undefined where another process has moved the partition's offset.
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
    // A log shipped while its application still ran is a backfill first and news afterwards.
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
    // One event that we cannot handle must not stop the stream, so it is singled out.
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
    // The error's message may quote the event.
    return {
      kind: 'rejected',
      offset: record.offset,
      reason: `storing or analyzing it failed (${error.name})`,
    };
  }
}

/** Comes before the events are stored, so that the rules and the alert already know of a hole. */
function noteRun(
  store: Store,
  envelopes: [Envelope, ...Envelope[]],
  arrival: Omit<Arrival, 'sequenceNumbers'>,
): void {
  const rows = rowsOfRun(store, envelopes[0]);
  noteArrival(rows, { ...arrival, sequenceNumbers: envelopes.map(({ seq }) => seq) });
  if (envelopes.some((envelope) => closesWholeLog(envelope) && hasReceivedUpTo(rows, envelope.seq)))
    noteWholeLog(rows);
}
