import { randomUUID } from 'node:crypto';
import { UserError } from '../../../base/user-error.js';
import { topicExists, withAdmin } from '../admin.js';
import type { KafkaOptions } from '../client.js';
import { consume, type Received } from './consumer.js';

export interface StreamOptions extends KafkaOptions {
  /** Wait for new events instead of stopping at the topic's current end. */
  readonly follow: boolean;
  readonly signal?: AbortSignal;
  /** Is called for lost connections, and for records that were deleted unread. */
  readonly log?: (message: string) => void;
}

/** Reads the topic from its beginning. The next batch is fetched only after the caller has taken the previous one. */
export async function* readStream(options: StreamOptions): AsyncGenerator<Received> {
  const { topic, follow } = options;
  if (!follow && !(await withAdmin(options, (admin) => topicExists(admin, topic))))
    throw new UserError(`Kafka at ${options.brokers.join(',')} has no topic ${topic}.`);

  const group = `shufflewatch-reader-${randomUUID()}`;
  const stop = new AbortController();
  const signal = options.signal ? AbortSignal.any([stop.signal, options.signal]) : stop.signal;
  const offsets = new Map<number, string>();
  // The stream has no buffer, so each write waits until its batch is read.
  const { readable, writable } = new TransformStream<Received[], Received[]>();
  const writer = writable.getWriter();

  const consuming = consume({
    ...options,
    group,
    signal,
    until: follow ? 'aborted' : 'caught-up',
    log: options.log ?? (() => undefined),
    storedOffset: (partition) => offsets.get(partition),
    onBatch({ partition, records, nextOffset }) {
      offsets.set(partition, nextOffset);
      return writer.write(records);
    },
  })
    .then(
      () => writer.close(),
      (error: unknown) => writer.abort(error),
    )
    // Both fail only when the reader has already left.
    .catch(() => undefined);

  try {
    for await (const records of readable) yield* records;
  } finally {
    stop.abort();
    await consuming;
    // A failure is ignored, since the broker removes an empty group by itself in time.
    await withAdmin(options, (admin) => admin.deleteGroups([group])).catch(() => undefined);
  }
}
