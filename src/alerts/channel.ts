import type { MessageRef } from '../history/outbox.js';
import type { Report } from '../model/report.js';

/** Somewhere that reports go. Its methods throw `DeliveryError`, and never retry. */
export interface Channel {
  readonly name: string;
  /** The least time between two deliveries. */
  readonly spacingMs: number;
  /** The part of a report whose change is worth another delivery here. */
  essenceOf(report: Report): unknown;
  post(report: Report): Promise<MessageRef>;
  /** Returns where the report now is, which is elsewhere if the old message can no longer be changed. */
  update(message: MessageRef, report: Report): Promise<MessageRef>;
  /** Looks for a post of this report that was made after `since`. */
  find(report: Report, since: number, knownChannelId: string | undefined): Promise<MessageRef | undefined>;
}

export type Trouble =
  /** It did not arrive, and may later. */
  | { readonly kind: 'busy'; readonly retryAfterMs?: number }
  /** It may have arrived. */
  | { readonly kind: 'in-doubt' }
  /** Nothing will arrive until someone mends the token or the channel. */
  | { readonly kind: 'blocked' }
  /** This message never will. */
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
