import type { KafkaOptions } from './client.js';
import { EventProducer } from './producer.js';
import type { OutgoingRecord } from './record.js';

/** A producer that connects on the first send, and again after each failure, so that it survives any outage. */
export class LazyProducer {
  #producer: EventProducer | undefined;

  constructor(private readonly options: KafkaOptions) {}

  /** Calls must not overlap. */
  async send(records: readonly OutgoingRecord[]): Promise<void> {
    try {
      this.#producer ??= await EventProducer.connect(this.options);
      await this.#producer.sendRecords(records);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const producer = this.#producer;
    this.#producer = undefined;
    await producer?.close();
  }
}
