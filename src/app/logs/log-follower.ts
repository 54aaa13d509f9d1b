import { plural } from '../../base/format.js';
import { UserError } from '../../base/user-error.js';
import type { ShippingProgress } from '../../history/stream/log-progress.js';
import type { Envelope } from '../../listener/envelope.js';
import { listLogs, type EventLog } from '../../listener/log/find.js';
import { identityOf } from '../../listener/log/layouts.js';
import { stateOf, type LogState } from '../../listener/log/log-state.js';
import { LogReader } from '../../listener/log/read.js';
import type { ServiceLog } from '../service-log.js';
import { LogShipment, type Send } from './log-shipment.js';

export interface FollowerOptions {
  readonly shippingProgress: ShippingProgress;
  readonly send: Send;
  /** Send alerts even for the logs that already exist at the first start. */
  readonly notify: boolean;
  readonly log: ServiceLog;
}

interface Tail {
  readonly reader: LogReader;
  readonly shipment: LogShipment;
  /** The log's version when it was last read. */
  version?: string;
  backfill: boolean;
}

/**
 * A killed application's log never ends. After this long without growth its reader is dropped, and if the log does
 * grow, it is read again from its start.
 */
const ABANDONED_MS = 60 * 60_000;
/** An unchanged log may have failed because of the network or a permission, so it is tried again after this long. */
const RETRY_MS = 60_000;

/** Follows the logs under one path, one poll at a time. */
export class LogFollower {
  readonly #tails = new Map<string, Tail>();
  readonly #failures = new Map<string, { message: string; version?: string; at: number }>();
  #listingFault: string | undefined;
  /** What was written before this time is a backfill. */
  #backlogEnd: number | undefined;

  constructor(
    private readonly path: string,
    private readonly options: FollowerOptions,
  ) {}

  /**
   * Ships whatever was written since the last poll. A failure to read is logged once, and the read is retried later.
   */
  async poll(now: number): Promise<void> {
    const { shippingProgress, notify } = this.options;
    this.#backlogEnd ??= notify || shippingProgress.hasCaughtUpWith(this.path) ? -Infinity : now;
    const logs = await this.#list();
    if (!logs) return;
    for (const [identity, log] of logs) await this.#visit(identity, log, now);

    for (const known of [this.#tails, this.#failures])
      for (const identity of known.keys()) if (!logs.has(identity)) known.delete(identity);
    // An empty folder may be a file system that is not mounted, so the progress of its logs is kept.
    if (logs.size > 0) await shippingProgress.keepOnly(this.path, [...logs.keys()]);
    await shippingProgress.noteCaughtUpWith(this.path);
    this.#backlogEnd = -Infinity;
  }

  async #list(): Promise<Map<string, EventLog> | undefined> {
    try {
      const logs = await listLogs(this.path);
      this.#listingFault = undefined;
      return new Map(logs.map((log) => [identityOf(log), log]));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error.message !== this.#listingFault) this.options.log.warn(error.message, { log: this.path });
      this.#listingFault = error.message;
      return undefined;
    }
  }

  async #visit(identity: string, log: EventLog, now: number): Promise<void> {
    const failure = this.#failures.get(identity);
    let state: LogState | undefined;
    try {
      state = await stateOf(log);
      if (this.options.shippingProgress.get(identity)?.version === state.version) return;
      if (failure?.version === state.version && now - failure.at < RETRY_MS) return;
      await this.#advance(identity, log, state, now);
      this.#failures.delete(identity);
    } catch (error) {
      this.#tails.delete(identity);
      if (!(error instanceof UserError)) throw error;
      if (error.message !== failure?.message) this.options.log.warn(error.message, { log: log.path });
      this.#failures.set(identity, { message: error.message, version: state?.version, at: now });
    }
  }

  async #advance(identity: string, log: EventLog, state: LogState, now: number): Promise<void> {
    const tail = this.#tailOf(identity, log, state);
    const ship = async (batches: AsyncIterable<Envelope[]>): Promise<void> => {
      for await (const envelopes of batches) await tail.shipment.ship(envelopes, tail.backfill);
    };
    if (tail.version !== state.version) {
      tail.backfill = state.modifiedAt <= (this.#backlogEnd ?? -Infinity);
      await ship(tail.reader.readOn(log));
      tail.version = state.version;
    }
    if (!tail.reader.ended && now - state.modifiedAt < ABANDONED_MS) return;

    await ship(tail.reader.finish(log));
    await tail.shipment.finish(state.version);
    this.#tails.delete(identity);
    const { run, events } = tail.shipment;
    this.options.log.info(`Shipped ${plural(events, 'event')} of ${log.path}.`, {
      log: log.path,
      events,
      ...run,
    });
  }

  #tailOf(identity: string, log: EventLog, { sizes }: LogState): Tail {
    const known = this.#tails.get(identity);
    if (known?.reader.canContinue(log, sizes)) return known;
    const { send, shippingProgress } = this.options;
    const tail = {
      reader: new LogReader(log),
      shipment: new LogShipment(log, send, shippingProgress),
      backfill: false,
    };
    this.#tails.set(identity, tail);
    return tail;
  }
}
