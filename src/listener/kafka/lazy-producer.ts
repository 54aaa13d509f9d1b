import type { KafkaOptions } from './client.js';
import { EventProducer } from './producer.js';
import type { OutgoingRecord } from './record.js';

/** Connects when there is something to send, and afresh after a failure, so that it outlasts any outage. */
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
