import type { Admin, Consumer, EachBatchPayload } from 'kafkajs';
import { createClient, type KafkaOptions } from '../client.js';
import { PartitionReader, type ReceivedBatch } from './partition-reader.js';

export interface SessionOptions extends KafkaOptions {
  readonly group: string;
  /**
   * Returns the `nextOffset` of the partition's last stored batch. It is called each time the consumer joins its group.
   */
  readonly storedOffset: (partition: number) => string | undefined;
  /**
   * If it returns a promise, the next batch waits for it. If it throws, consuming ends with that error. If it returns
   * `false`, the partition is read again from its `storedOffset`.
   */
  readonly onBatch: (batch: ReceivedBatch) => unknown;
  readonly onReady?: () => void;
  /**
   * Is called at every batch and heartbeat with the unread records of each assigned partition, and with undefined when
   * the consumer leaves its group.
   */
  readonly onLag?: (lag: ReadonlyMap<number, number> | undefined) => void;
  /** `caught-up` stops at the end that the partitions had when the consumer joined. The signal stops both modes. */
  readonly until: 'caught-up' | 'aborted';
  readonly signal: AbortSignal;
  readonly log: (message: string) => void;
}

export type Outcome =
  { readonly kind: 'done' } | { readonly kind: 'caller-failed' | 'kafka-failed'; readonly error: unknown };

/** How long a killed consumer keeps its partitions before another can take them. */
const SESSION_TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 1000;

/** One kafkajs consumer, from joining its group until it is done or something fails. */
export class ConsumerSession {
  readonly #consumer: Consumer;
  #readers = new Map<number, PartitionReader>();
  /** The end offset of each non-empty partition, once it is known for this assignment. */
  #ends: Map<number, number> | undefined;
  readonly #lag = new Map<number, number>();
  #end: (outcome: Outcome) => void = () => undefined;
  #ended = false;

  constructor(
    private readonly options: SessionOptions,
    private readonly admin: Admin,
  ) {
    this.#consumer = createClient(options).consumer({
      groupId: options.group,
      allowAutoTopicCreation: false,
      sessionTimeout: SESSION_TIMEOUT_MS,
      heartbeatInterval: HEARTBEAT_MS,
      // Stopping waits for the fetch in flight.
      maxWaitTimeInMs: 250,
      // This counts compressed bytes, and events shrink some twentyfold.
      maxBytesPerPartition: 256 * 1024,
      maxBytes: 512 * 1024,
      // kafkajs restarts after some crashes and not others. `consume` does it for all.
      retry: { restartOnFailure: () => Promise.resolve(false) },
    });
  }

  async run(): Promise<Outcome> {
    const outcome = new Promise<Outcome>((resolve) => {
      this.#end = (first) => {
        this.#ended = true;
        resolve(first);
      };
    });
    const finish = (): void => {
      this.#end({ kind: 'done' });
    };
    if (this.options.signal.aborted) return { kind: 'done' };
    this.options.signal.addEventListener('abort', finish);
    try {
      await this.#guard('kafka-failed', () => this.#start());
      return await outcome;
    } finally {
      this.options.signal.removeEventListener('abort', finish);
      this.options.onLag?.(undefined);
      await this.#consumer.disconnect();
    }
  }

  async #start(): Promise<void> {
    const consumer = this.#consumer;
    const { topic } = this.options;
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      this.#end({ kind: 'kafka-failed', error: payload.error });
    });
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      void this.#guard('caller-failed', () => this.#join(payload.memberAssignment[topic] ?? []));
    });
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
      if (payload.batchSize === 0)
        this.#readers.get(payload.partition)?.advanceTo(Number(payload.lastOffset) + 1);
      this.#noteLag(payload.partition, Number(payload.highWatermark));
      this.#endIfCaughtUp();
    });
    consumer.on(consumer.events.HEARTBEAT, () => {
      if (this.#ends && !this.#ended) this.options.onLag?.(this.#lag);
    });
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatch: (payload) => this.#guard('caller-failed', () => this.#deliver(payload)),
    });
  }

  async #join(partitions: readonly number[]): Promise<void> {
    if (this.#ended) return;
    // Each reader seeks when it is created. Only a seek before the first `await` is sure to precede the first fetch.
    const readers = new Map(partitions.map((partition) => [partition, this.#readerOf(partition)]));
    this.#readers = readers;
    this.#ends = undefined;

    const ranges = await this.#guard('kafka-failed', () => this.admin.fetchTopicOffsets(this.options.topic));
    if (!ranges || this.#readers !== readers) return;
    this.#ends = new Map();
    this.#lag.clear();
    for (const { partition, low, high } of ranges) {
      readers.get(partition)?.checkRange(Number(low), Number(high));
      if (low !== high) this.#ends.set(partition, Number(high));
      const lag = readers.get(partition)?.lagBehind(Number(high));
      if (lag !== undefined) this.#lag.set(partition, Math.min(lag, Number(high) - Number(low)));
    }
    this.options.onLag?.(this.#lag);
    this.options.onReady?.();
    this.#endIfCaughtUp();
  }

  #readerOf(partition: number): PartitionReader {
    const { topic, storedOffset, log } = this.options;
    const seek = (offset: number): void => {
      this.#consumer.seek({ topic, partition, offset: String(offset) });
    };
    return new PartitionReader(partition, storedOffset(partition), { seek, log });
  }

  async #deliver(payload: EachBatchPayload): Promise<void> {
    if (this.#ended || payload.isStale()) return;
    const { partition, messages, highWatermark } = payload.batch;
    const batch = this.#readers.get(partition)?.read(messages, Number(highWatermark));
    if (!batch) return;
    // kafkajs has no heartbeat timer. A failure here shows again in the heartbeat that follows each batch.
    const heartbeats = setInterval(() => void payload.heartbeat().catch(() => undefined), HEARTBEAT_MS);
    try {
      if ((await this.options.onBatch(batch)) === false)
        this.#readers.set(partition, this.#readerOf(partition));
    } finally {
      clearInterval(heartbeats);
    }
  }

  #noteLag(partition: number, end: number): void {
    const reader = this.#readers.get(partition);
    if (!reader || !this.#ends || this.#ended) return;
    this.options.onLag?.(this.#lag.set(partition, reader.lagBehind(end)));
  }

  #endIfCaughtUp(): void {
    const ends = this.#ends;
    if (this.options.until !== 'caught-up' || !ends) return;
    if ([...this.#readers].every(([partition, { position }]) => position >= (ends.get(partition) ?? 0)))
      this.#end({ kind: 'done' });
  }

  /** No error may reach kafkajs, which would swallow it or retry the same batch for ever. */
  async #guard<T>(kind: 'caller-failed' | 'kafka-failed', action: () => Promise<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      this.#end({ kind, error });
      return undefined;
    }
  }
}
