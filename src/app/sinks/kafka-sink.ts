import { setMaxListeners } from 'node:events';
import { MIB } from '../../base/byte-size.js';
import { formatBytes, formatMs } from '../../base/format.js';
import { backOff } from '../../base/pause.js';
import { sum } from '../../base/statistics.js';
import { messageOf } from '../../base/user-error.js';
import type { Envelope, EventSink } from '../../listener/envelope.js';
import type { KafkaOptions } from '../../listener/kafka/client.js';
import { LazyProducer } from '../../listener/kafka/lazy-producer.js';
import { recordsOf, type OutgoingRecord } from '../../listener/kafka/record.js';

export interface SinkLimits {
  /** How many bytes of events may wait to be sent. */
  readonly bufferBytes: number;
  /** How long a finished job waits for its last events to be sent. */
  readonly closingMs: number;
}

const LIMITS: SinkLimits = { bufferBytes: 64 * MIB, closingMs: 15_000 };

const bytesOf = (records: readonly OutgoingRecord[]): number => sum(records.map(({ value }) => value.length));

/** Publishes in the background and retries while the job runs. It never makes the job wait, and never throws. */
export class KafkaSink implements EventSink {
  readonly #producer: LazyProducer;
  readonly #closing = new AbortController();
  readonly #givenUp = new AbortController();
  #waiting: OutgoingRecord[] = [];
  #waitingBytes = 0;
  #sending: Promise<void> | undefined;
  #lastFailure: string | undefined;

  constructor(
    private readonly kafka: KafkaOptions,
    private readonly limits = LIMITS,
  ) {
    // Every socket adds a listener to this signal.
    setMaxListeners(0, this.#givenUp.signal);
    this.#producer = new LazyProducer({ ...kafka, disconnectSignal: this.#givenUp.signal });
  }

  write(envelopes: readonly Envelope[]): void {
    if (this.#givenUp.signal.aborted) return;
    const records = envelopes.flatMap((envelope) => recordsOf(envelope, false));
    this.#waiting.push(...records);
    this.#waitingBytes += bytesOf(records);
    if (this.#waitingBytes > this.limits.bufferBytes)
      this.#giveUp(`fell more than ${formatBytes(this.limits.bufferBytes)} behind`);
    else if (records.length > 0) this.#sending ??= this.#sendAll();
  }

  /** Returns the reason if some events were not published. */
  async close(): Promise<string | undefined> {
    this.#closing.abort();
    const { closingMs } = this.limits;
    const deadline = setTimeout(() => {
      this.#giveUp(`did not take the events within ${formatMs(closingMs)}`);
    }, closingMs);
    await this.#sending;
    await this.#producer.close();
    clearTimeout(deadline);
    return this.#givenUp.signal.aborted ? String(this.#givenUp.signal.reason) : undefined;
  }

  /** Events that arrive during one request are sent in the next. */
  async #sendAll(): Promise<void> {
    for (let failures = 0; this.#waiting.length > 0;) {
      const isLastTry = this.#closing.signal.aborted;
      const records = [...this.#waiting];
      try {
        await this.#producer.send(records);
        this.#waiting.splice(0, records.length);
        this.#waitingBytes -= bytesOf(records);
        this.#lastFailure = undefined;
        failures = 0;
      } catch (error) {
        this.#lastFailure = messageOf(error);
        if (isLastTry) this.#giveUp('refused the events');
        else await backOff(++failures, this.#closing.signal);
      }
    }
    this.#sending = undefined;
  }

  #giveUp(cause: string): void {
    this.#waiting = [];
    this.#givenUp.abort(this.#lastFailure ?? `Kafka at ${this.kafka.brokers.join(',')} ${cause}.`);
  }
}
