import type { Store } from '../../history/store.js';
import { Decisions } from '../store/decisions.js';
import { Outbox } from '../store/outbox.js';
import { Silences } from '../store/silences.js';
import type { Channel } from './channel.js';

/** A channel, together with what the history stores for it. */
export interface Receiver {
  readonly channel: Channel;
  readonly store: Store;
  readonly outbox: Outbox;
  readonly decisions: Decisions;
  readonly silences: Silences;
}

export function receiverOf(store: Store, channel: Channel): Receiver {
  return {
    channel,
    store,
    outbox: new Outbox(store, channel.name),
    decisions: new Decisions(store, channel.name),
    silences: new Silences(store),
  };
}
