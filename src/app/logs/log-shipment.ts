import type { Shipped, ShippingProgress } from '../../history/stream/log-progress.js';
import type { Envelope } from '../../listener/envelope.js';
import { recordsOf, type OutgoingRecord } from '../../listener/kafka/record.js';
import { identityOf, type EventLog } from '../../listener/log/layouts.js';
import type { RunRef } from '../../model/run.js';
import { EVENT } from '../../spark/events/event-names.js';

export type Send = (records: readonly OutgoingRecord[]) => Promise<void>;

/**
 * Sends the events of one read of a log, except those that were sent before. A compressed log cannot be read from the
 * middle, so a log is always read from its start, and the events already sent are skipped by count.
 */
export class LogShipment {
  run: RunRef | undefined;
  /** How many events this read has sent. */
  events = 0;
  #shipped: Shipped | undefined;

  constructor(
    private readonly log: EventLog,
    private readonly send: Send,
    private readonly shippingProgress?: ShippingProgress,
  ) {}

  async ship(envelopes: readonly Envelope[], backfill: boolean): Promise<void> {
    const [first, last] = [envelopes[0], envelopes.at(-1)];
    if (!first || !last) return;
    this.run ??= { runId: first.runId, appId: first.appId };
    const before = (this.#shipped ??= this.#resumed(first));
    // The closing LogRead event is ours and not part of the log, so the log's next event reuses its sequence number.
    const isLogRead = ({ name }: Envelope): boolean => name === EVENT.logRead;
    const unsent = envelopes.filter((envelope) => envelope.seq >= before.events || isLogRead(envelope));
    if (unsent.length === 0) return;

    await this.send(unsent.flatMap((envelope) => recordsOf(envelope, backfill)));
    this.events += unsent.length;
    await this.#note({ ...before, events: isLogRead(last) ? last.seq : last.seq + 1, version: null });
  }

  /** Records that this version of the log was shipped to its end, so that it need not be read again. */
  async finish(version: string): Promise<void> {
    if (this.#shipped) await this.#note({ ...this.#shipped, version });
  }

  /**
   * Another run under the same name, a compaction or a late part all renumber the events, so shipping then starts over.
   */
  #resumed({ runId }: Envelope): Shipped {
    const { parts, problems } = this.log;
    const numbering = [runId, ...parts.filter((part) => part.endsWith('.compact')), ...problems].join(' ');
    const earlier = this.shippingProgress?.get(identityOf(this.log));
    return earlier?.numbering === numbering ? earlier : { numbering, events: 0, version: null };
  }

  async #note(shipped: Shipped): Promise<void> {
    this.#shipped = shipped;
    await this.shippingProgress?.set(identityOf(this.log), shipped);
  }
}
