import type { Message, MessageRef } from '../message.js';

/** The name of the channel that prints, which is used where Slack is not set up. */
export const TERMINAL = 'terminal';

/** A webhook's channel is named after the environment variable that holds its URL, since the URL is a secret. */
export const webhookName = (variable: string): string => `webhook:${variable}`;

/** A Slack channel, a webhook or the terminal. Its methods throw `DeliveryError`, and never retry. */
export interface Channel {
  readonly name: string;
  /** The least time between two deliveries. */
  readonly spacingMs: number;
  /** If false, `update` sends the whole message again, which is done only for a new problem or severity. */
  readonly canUpdate: boolean;
  post(message: Message, thread?: MessageRef): Promise<MessageRef>;
  /** Returns where the updated message is, or undefined if the posted one is gone or cannot be changed. */
  update(posted: MessageRef, message: Message): Promise<MessageRef | undefined>;
  /** Looks for a message whose post may have arrived. Undefined if it is not there, or the channel cannot be read. */
  find(search: Search): Promise<MessageRef | undefined>;
  /** Our messages since that time, or on a busy channel the newest of them. Empty if the channel cannot be read. */
  read(since: number, channelId: string): Promise<PostedMessage[]>;
}

export interface Search {
  readonly key: string;
  /** When the post was first tried. */
  readonly since: number;
  /** Unknown until Slack has answered a post to the channel. */
  readonly channelId?: string;
  /** An earlier copy of the message, which the post was meant to replace. It does not count as a match. */
  readonly replaces?: MessageRef;
}

export interface PostedMessage {
  readonly key: string;
  readonly ref: MessageRef;
  /** The ids of the users who reacted with :mute:. */
  readonly mutedBy: readonly string[];
}

export type Failure =
  /** The message did not arrive, and a later try may succeed. */
  | { readonly kind: 'busy'; readonly retryAfterMs?: number }
  /** The message may have arrived. */
  | { readonly kind: 'in-doubt' }
  /** No message will arrive until someone fixes the token or the channel. */
  | { readonly kind: 'blocked' }
  /** The answer is not one that we know. The message may have arrived, and another try may or may not help. */
  | { readonly kind: 'unexplained' }
  /** This message will never arrive. */
  | { readonly kind: 'rejected' };

export class DeliveryError extends Error {
  override readonly name = 'DeliveryError';

  constructor(
    message: string,
    readonly failure: Failure,
  ) {
    super(message);
  }
}
