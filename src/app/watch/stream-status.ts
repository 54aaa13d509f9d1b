import type { Received } from '../../listener/kafka/consume/consumer.js';

type Lag = ReadonlyMap<number, number>;

/**
 * Heartbeats renew the lag every second. A broker that hangs gives no error for minutes, so an old lag is the only
 * sign.
 */
const STALE_MS = 10_000;

/** This process's progress in reading the topic. Times are from `performance.now()`, which never jumps. */
export class StreamStatus {
  hasJoined = false;
  events = 0;
  quarantined = 0;
  #lag: Lag | undefined;
  #updatedAt = 0;
  readonly #emptiedAt = new Map<number, number>();

  /**
   * The unread records of each assigned partition. Undefined while this process is not in the group, or cannot tell.
   */
  get lag(): Lag | undefined {
    return performance.now() - this.#updatedAt < STALE_MS ? this.#lag : undefined;
  }

  set lag(lag: Lag | undefined) {
    this.#lag = lag;
    this.#updatedAt = performance.now();
    for (const [partition, waiting] of lag ?? [])
      if (waiting === 0) this.#emptiedAt.set(partition, performance.now());
  }

  /** For each assigned partition, the latest time at which it had been read to its end. */
  get caughtUpAt(): ReadonlyMap<number, number> {
    const partitions = [...(this.#lag?.keys() ?? [])];
    return new Map(partitions.map((partition) => [partition, this.#emptiedAt.get(partition) ?? -Infinity]));
  }

  count(records: readonly Received[]): void {
    for (const { kind } of records) {
      if (kind === 'event') this.events++;
      else this.quarantined++;
    }
  }
}
