import { on } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { EventLog, Layout } from '../../listener/log/layouts.js';
import { bytesIn } from '../../listener/log/log-state.js';
import { UserError } from '../../base/user-error.js';
import { MIB } from '../../base/byte-size.js';
import type { LogParcel } from './log-parcels.js';

/** Less than this is read sooner than a thread starts, even if it is compressed. */
const WORTH_A_THREAD = 2 * MIB;

export interface Assignment {
  readonly layouts: readonly Layout[];
  /** How many characters have been delivered and not yet taken. Its one element is shared by both threads. */
  readonly waiting: Int32Array;
}

export type Delivery =
  | { readonly kind: 'parcel'; readonly parcel: LogParcel; readonly bytesRead: number }
  | { readonly kind: 'end' }
  | { readonly kind: 'unreadable'; readonly message: string };

/**
 * Reads local logs on a second thread while this one stores and judges them. That halves the work more evenly than a
 * thread for each log would, as SQLite has one writer, and it keeps the runs in order.
 */
export class ReadAhead {
  readonly #waiting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #thread: Worker;
  readonly #messages: AsyncIterator<unknown[], undefined>;

  static async ifWorthwhile(logs: readonly EventLog[]): Promise<ReadAhead | undefined> {
    if (availableParallelism() < 2) return undefined;
    const local = logs.filter(({ storage }) => !storage.isRemote);
    let bytes = 0;
    for (const log of local) if ((bytes += await bytesIn(log)) >= WORTH_A_THREAD) return new ReadAhead(local);
    return undefined;
  }

  private constructor(logs: readonly EventLog[]) {
    const workerData: Assignment = {
      layouts: logs.map(({ path, name, parts, problems }) => ({ path, name, parts, problems })),
      waiting: this.#waiting,
    };
    this.#thread = new Worker(createRequire(import.meta.url).resolve('#reader-thread'), { workerData });
    this.#messages = on(this.#thread, 'message');
  }

  /** Those of the next local log, which must be taken to the last. */
  async *nextParcels(onRead: (bytes: number) => void): AsyncGenerator<LogParcel> {
    for (let delivery = await this.#take(); delivery.kind !== 'end'; delivery = await this.#take()) {
      if (delivery.kind === 'unreadable') throw new UserError(delivery.message);
      onRead(delivery.bytesRead);
      yield delivery.parcel;
    }
  }

  async close(): Promise<void> {
    await this.#thread.terminate();
  }

  async #take(): Promise<Delivery> {
    const [text] = (await this.#messages.next()).value as [string];
    Atomics.sub(this.#waiting, 0, text.length);
    Atomics.notify(this.#waiting, 0);
    return JSON.parse(text) as Delivery;
  }
}
