/** How far a Kafka topic has been read, kept with the events so that the two cannot disagree. */
import type { Store } from '../store.js';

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

/** Makes the next reader of the topic start at its beginning. */
export function forgetOffsets(store: Store, topic: string): void {
  store.run('DELETE FROM sw_offsets WHERE topic = ?', topic);
}

export function consumerGroupOf(store: Store): string {
  return `shufflewatch-${store.get<{ id: string }>('SELECT id FROM sw_identity')?.id ?? ''}`;
}
