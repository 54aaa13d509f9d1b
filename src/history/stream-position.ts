/** How far a Kafka topic has been read, kept with the events so that the two cannot disagree. */
import type { Store } from './store.js';

export interface Partition {
  readonly topic: string;
  readonly partition: number;
}

export function storedOffset(store: Store, { topic, partition }: Partition): string | undefined {
  const sql = 'SELECT next_offset AS next FROM sw_offsets WHERE topic = ? AND partition = ?';
  return store.get<{ next: string }>(sql, topic, partition)?.next;
}

export function storeOffset(store: Store, { topic, partition }: Partition, next: string): void {
  store.run('INSERT OR REPLACE INTO sw_offsets VALUES (?, ?, ?)', topic, partition, next);
}

/** Notes where a record is and why it was refused. Its value could hold anything, so it stays in Kafka. */
export function quarantine(
  store: Store,
  { topic, partition }: Partition,
  offset: string,
  reason: string,
): void {
  store.run('INSERT OR REPLACE INTO sw_quarantine VALUES (?, ?, ?, ?)', topic, partition, offset, reason);
}

export function consumerGroupOf(store: Store): string {
  return `shufflewatch-${store.get<{ id: string }>('SELECT id FROM sw_identity')?.id ?? ''}`;
}
