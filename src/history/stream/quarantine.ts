/** The Kafka records that were not valid events. A value could hold secrets, so only its position and the reason are stored. */
import type { Store } from '../store.js';
import type { Partition } from './stream-position.js';

export interface Refusal {
  readonly offset: string;
  readonly reason: string;
}

export interface Quarantined extends Partition, Refusal {
  /** ISO 8601. */
  readonly at: string;
}

/** A producer that sends to the wrong topic must not fill the disk. */
const MAX_KEPT = 10_000;

export function quarantine(
  store: Store,
  { topic, partition }: Partition,
  { offset, reason }: Refusal,
  now: number,
): void {
  store.run(
    `INSERT INTO sw_quarantine VALUES (?, ?, ?, ?, ?, (SELECT time FROM sw_clock))
     ON CONFLICT DO UPDATE SET reason = excluded.reason`,
    topic,
    partition,
    offset,
    reason,
    now,
  );
}

/** Newest first. */
export function listQuarantine(store: Store, limit: number): Quarantined[] {
  return store.all<Quarantined>(
    `SELECT strftime('%Y-%m-%dT%H:%M:%fZ', quarantined_at / 1000.0, 'unixepoch') AS at,
       topic, partition, record_offset AS offset, reason
     FROM sw_quarantine ORDER BY stored_at DESC, quarantined_at DESC, CAST(record_offset AS INTEGER) DESC LIMIT ?`,
    limit,
  );
}

export function pruneQuarantine(store: Store, before: number): void {
  store.run(
    `DELETE FROM sw_quarantine WHERE stored_at < ? OR (topic, partition, record_offset) IN (
       SELECT topic, partition, record_offset FROM sw_quarantine
       ORDER BY stored_at DESC, quarantined_at DESC LIMIT -1 OFFSET ?)`,
    before,
    MAX_KEPT,
  );
}
