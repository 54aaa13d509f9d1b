import type { Shipped, ShippingLedger } from '../../history/stream/log-progress.js';
import type { Envelope } from '../../listener/envelope.js';
import { recordsOf, type OutgoingRecord } from '../../listener/kafka/record.js';
import { identityOf, type EventLog } from '../../listener/log/layouts.js';
import type { RunRef } from '../../model/run.js';
import { EVENT } from '../../spark/events/event-names.js';

export type Send = (records: readonly OutgoingRecord[]) => Promise<void>;

/**
 * Sends one read of a log, less the events that the ledger says were sent before. A compressed log cannot
 * be entered in the middle, so it is always read from its start and resumed by counting.
 */
export class LogShipment {
  run: RunRef | undefined;
  /** How many events this read has sent. */
  events = 0;
  #shipped: Shipped | undefined;

  constructor(
    private readonly log: EventLog,
    private readonly send: Send,
    private readonly ledger?: ShippingLedger,
  ) {}

  async ship(envelopes: readonly Envelope[], backfill: boolean): Promise<void> {
    const [first, last] = [envelopes[0], envelopes.at(-1)];
    if (!first || !last) return;
    this.run ??= { runId: first.runId, appId: first.appId };
    const before = (this.#shipped ??= this.#resumed(first));
    // The account of a read is no part of the log, and the log's next event takes its number.
    const isAccount = ({ name }: Envelope): boolean => name === EVENT.logRead;
    const news = envelopes.filter((envelope) => envelope.seq >= before.events || isAccount(envelope));
    if (news.length === 0) return;

    await this.send(news.flatMap((envelope) => recordsOf(envelope, backfill)));
    this.events += news.length;
    await this.#note({ ...before, events: isAccount(last) ? last.seq : last.seq + 1, version: null });
  }

  /** The log was read to its end, and need not be read again while it is in this state. */
  async finish(version: string): Promise<void> {
    if (this.#shipped) await this.#note({ ...this.#shipped, version });
  }

  /** Another run under the same name, a compaction or a part that turns up late all number the events anew. */
  #resumed({ runId }: Envelope): Shipped {
    const { parts, problems } = this.log;
    const numbering = [runId, ...parts.filter((part) => part.endsWith('.compact')), ...problems].join(' ');
    const earlier = this.ledger?.get(identityOf(this.log));
    return earlier?.numbering === numbering ? earlier : { numbering, events: 0, version: null };
  }

  async #note(shipped: Shipped): Promise<void> {
    this.#shipped = shipped;
    await this.ledger?.set(identityOf(this.log), shipped);
  }
}
