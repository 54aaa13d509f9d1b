import type { RunRows } from '../history/scope.js';
import type { Store } from '../history/store.js';
import type { Channel, DeliveryError } from './channel.js';
import { Courier } from './courier.js';
import { decideAlert, type Occasion } from './decide.js';

/** All that the rest of the program knows of alerts. */
export class Alerting {
  constructor(
    private readonly store: Store,
    private readonly channel: Channel,
  ) {}

  /** Where reports go, for a log line. */
  get destination(): string {
    return this.channel.name;
  }

  /** Call it inside the transaction that changed the run or its findings. */
  decide(rows: RunRows, occasion: Occasion): void {
    decideAlert(rows, this.channel, occasion);
  }

  /** Delivers what is waiting, and returns the error that kept anything back. */
  drain(): Promise<DeliveryError | undefined> {
    return new Courier(this.store, this.channel).drain();
  }

  /** Delivers alerts as they come, until the signal. */
  run(signal: AbortSignal, onError: (error: DeliveryError) => void): Promise<void> {
    return new Courier(this.store, this.channel).run(signal, onError);
  }
}
