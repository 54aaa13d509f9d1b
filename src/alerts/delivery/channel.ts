import type { MessageRef } from '../store/outbox.js';
import type { Message } from '../../model/message.js';

/** The name of the channel that prints, where Slack is not set up. */
export const TERMINAL = 'terminal';

/** Somewhere that messages go. Its methods throw `DeliveryError`, and never retry. */
export interface Channel {
  readonly name: string;
  /** The least time between two deliveries. */
  readonly spacingMs: number;
  /** Where a message cannot be rewritten, only a new problem or severity is worth sending it all again. */
  readonly canAmend: boolean;
  post(message: Message, thread?: MessageRef): Promise<MessageRef>;
  /** Returns where the message now is, or undefined if it is gone or can no longer be changed. */
  update(posted: MessageRef, message: Message): Promise<MessageRef | undefined>;
  /** Looks for a message whose post may have arrived. Undefined also where the channel cannot be read. */
  find(search: Search): Promise<MessageRef | undefined>;
  /** What was posted after `since`, or on a busy channel the newest of it. Empty where it cannot be read. */
  read(since: number, channelId: string): Promise<Posted[]>;
}

export interface Search {
  readonly key: string;
  /** When the post was first tried. */
  readonly since: number;
  /** Unknown until a post to the channel has been answered. */
  readonly channelId?: string;
  /** An earlier copy, which the post was to take the place of. */
  readonly replaces?: MessageRef;
}

/** One of our messages, as the channel has it. */
export interface Posted {
  readonly key: string;
  readonly ref: MessageRef;
  /** Who reacted to it with :mute:. */
  readonly mutedBy: readonly string[];
}

export type Trouble =
  /** It did not arrive, and may later. */
  | { readonly kind: 'busy'; readonly retryAfterMs?: number }
  /** It may have arrived. */
  | { readonly kind: 'in-doubt' }
  /** Nothing will arrive until someone mends the token or the channel. */
  | { readonly kind: 'blocked' }
  /** Nothing says whether it arrived, or whether another try would fare better. */
  | { readonly kind: 'unexplained' }
  /** This message never will arrive. */
  | { readonly kind: 'rejected' };

export class DeliveryError extends Error {
  override readonly name = 'DeliveryError';

  constructor(
    message: string,
    readonly trouble: Trouble,
  ) {
    super(message);
  }
}
