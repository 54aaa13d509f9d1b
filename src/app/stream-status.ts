import type { ReceivedBatch } from '../listener/kafka/consumer.js';

type Lag = ReadonlyMap<number, number>;

/** How the reading of the topic is going, in this process. */
export class StreamStatus {
  hasJoined = false;
  events = 0;
  quarantined = 0;
  #lag: Lag | undefined;
  readonly #emptiedAt = new Map<number, number>();

  /** The records that wait in each partition of ours. Undefined while we are no member of the group. */
  get lag(): Lag | undefined {
    return this.#lag;
  }

  set lag(lag: Lag | undefined) {
    this.#lag = lag;
    for (const [partition, waiting] of lag ?? [])
      if (waiting === 0) this.#emptiedAt.set(partition, Date.now());
  }

  /** For each partition of ours, the latest time up to which all of it is known to have been read. */
  get caughtUpAt(): ReadonlyMap<number, number> {
    return new Map(
      [...(this.#lag ?? [])].map(([partition, waiting]) => [
        partition,
        waiting === 0 ? Date.now() : (this.#emptiedAt.get(partition) ?? 0),
      ]),
    );
  }

  count({ records }: ReceivedBatch): void {
    for (const { kind } of records) {
      if (kind === 'event') this.events++;
      else this.quarantined++;
    }
  }
}
