import type { Received } from '../../listener/kafka/consume/consumer.js';

type Lag = ReadonlyMap<number, number>;

/** Heartbeats renew the lag every second. A broker that hangs gives no error for minutes, only this silence. */
const STALE_MS = 10_000;

/** How the reading of the topic is going, in this process. Times are `performance.now()`'s, which never jumps. */
export class StreamStatus {
  hasJoined = false;
  events = 0;
  quarantined = 0;
  #lag: Lag | undefined;
  #heardAt = 0;
  readonly #emptiedAt = new Map<number, number>();

  /** The records that wait in each partition of ours. Undefined while we are no member of the group, or cannot tell. */
  get lag(): Lag | undefined {
    return performance.now() - this.#heardAt < STALE_MS ? this.#lag : undefined;
  }

  set lag(lag: Lag | undefined) {
    this.#lag = lag;
    this.#heardAt = performance.now();
    for (const [partition, waiting] of lag ?? [])
      if (waiting === 0) this.#emptiedAt.set(partition, performance.now());
  }

  /** For each partition of ours, the latest time up to which all of it is known to have been read. */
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
