import kafkajs, { type Producer } from 'kafkajs';
import type { Envelope } from '../envelope.js';
import { ensureTopic, withAdmin } from './admin.js';
import { createClient, kafkaFailure, refusesCompression, type KafkaOptions } from './client.js';
import { recordsOf, type OutgoingRecord } from './record.js';

/**
 * A broker's default limit of 1 MiB applies to a whole batch, and kafkajs neither checks nor splits batches. This limit
 * counts uncompressed bytes, and is also below Event Hubs' limit of 1,046,528.
 */
const MAX_BATCH_BYTES = 900 * 1024;
/** More than a record's headers and framing take. */
const RECORD_OVERHEAD_BYTES = 192;

/** Publishes envelopes at least once and in order. A repeat does no harm, as events are stored by their own ids. */
export class EventProducer {
  #lastSend: Promise<void> = Promise.resolve();
  /** Events shrink some twentyfold, so gzip is given up only where the broker refuses it. */
  #compression = kafkajs.CompressionTypes.GZIP;

  private constructor(
    private readonly producer: Producer,
    private readonly options: KafkaOptions,
  ) {}

  /** Creates the topic if it is missing. */
  static async connect(options: KafkaOptions): Promise<EventProducer> {
    await withAdmin(options, (admin) => ensureTopic(admin, options.topic));
    const producer = createClient(options).producer({
      allowAutoTopicCreation: false,
      // Java clients use this partitioner too, so an application's events go to one partition whoever sends them.
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: { retries: 5 },
    });
    try {
      await producer.connect();
    } catch (error) {
      await producer.disconnect();
      throw kafkaFailure('reach', options, error);
    }
    return new EventProducer(producer, options);
  }

  /**
   * Resolves once Kafka has stored the envelopes. Calls may overlap. When one fails, the calls queued behind it fail
   * too, so that no gap is left. A later call tries again.
   */
  send(envelopes: readonly Envelope[], { backfill }: { backfill: boolean }): Promise<void> {
    return this.sendRecords(envelopes.flatMap((envelope) => recordsOf(envelope, backfill)));
  }

  /** As `send`, for records that are already made. */
  sendRecords(records: readonly OutgoingRecord[]): Promise<void> {
    // One request at a time, because kafkajs's retries reorder concurrent ones.
    const sent = this.#lastSend.then(() => this.#publish(records));
    this.#lastSend = sent;
    sent.catch(() => {
      if (this.#lastSend === sent) this.#lastSend = Promise.resolve();
    });
    return sent;
  }

  /** Waits for the sends in progress. If one fails, only its own caller gets the error. */
  async close(): Promise<void> {
    await this.#lastSend.catch(() => undefined);
    await this.producer.disconnect();
  }

  async #publish(records: readonly OutgoingRecord[]): Promise<void> {
    for (const batch of batchesOf(records)) await this.#publishBatch(batch);
  }

  async #publishBatch(messages: OutgoingRecord[]): Promise<void> {
    const { None } = kafkajs.CompressionTypes;
    try {
      await this.producer.send({ topic: this.options.topic, messages, compression: this.#compression });
    } catch (error) {
      if (this.#compression === None || !refusesCompression(error))
        throw kafkaFailure('publish to', this.options, error);
      this.#compression = None;
      await this.#publishBatch(messages);
    }
  }
}

function* batchesOf(records: readonly OutgoingRecord[]): Generator<OutgoingRecord[]> {
  let batch: OutgoingRecord[] = [];
  let batchBytes = 0;
  for (const record of records) {
    const bytes = Buffer.byteLength(record.key) + record.value.length + RECORD_OVERHEAD_BYTES;
    if (batch.length > 0 && batchBytes + bytes > MAX_BATCH_BYTES) {
      yield batch;
      batch = [];
      batchBytes = 0;
    }
    batch.push(record);
    batchBytes += bytes;
  }
  if (batch.length > 0) yield batch;
}
