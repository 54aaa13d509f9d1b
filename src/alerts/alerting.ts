import type { Clock } from '../base/clock.js';
import { listOf } from '../base/format.js';
import { MINUTE_MS } from '../base/time-spans.js';
import { readLedger } from '../history/ledger/ledgers.js';
import { readBill } from '../history/money/bill.js';
import { talliesOf } from '../history/runs/problems.js';
import { isComplete, readRunInfo, readRunOutcome, revisionOf } from '../history/runs/run-info.js';
import type { StoredRun } from '../history/scope.js';
import type { Store } from '../history/store.js';
import type { Alert } from './alert.js';
import type { AlertOptions } from './config.js';
import { DeliveryError, TERMINAL } from './delivery/channel.js';
import { receiverOf, type Receiver } from './delivery/receiver.js';
import { Sender } from './delivery/sender.js';
import type { DigestKind } from './notification.js';
import { decideAlerts } from './policy/decide.js';
import { queueDigests } from './policy/digests.js';
import { hashOf } from './policy/enqueue.js';
import { withExpectedSeverity } from './policy/expected-severity.js';
import { syncMuteReactions } from './policy/mutes.js';
import { resolveAlerts } from './policy/resolve.js';
import type { Router } from './policy/router.js';
import { followsLedger, markDecided } from './store/decided-runs.js';
import { abandonChannel, stalledChannels } from './store/removed-channels.js';
import { unpostedByChannel } from './store/summaries.js';

export interface AlertingSetup {
  readonly router: Router;
  readonly options: AlertOptions;
  readonly clock: Clock;
  /** A rule that is switched off finds nothing, and that must not resolve its alerts. */
  readonly isChecked: (job: string, rule: string) => boolean;
}

/** Decides on alerts and delivers them. Each channel has its own loops, so no channel waits for another. */
export class Alerting {
  readonly #receivers: readonly Receiver[];
  readonly #configHash: string;

  constructor(
    private readonly store: Store,
    private readonly setup: AlertingSetup,
  ) {
    const { router, options } = setup;
    this.#receivers = router.channels.map((channel) => receiverOf(store, channel));
    this.#configHash = hashOf([this.destination, router.routes, options]);
  }

  /** The names of all channels, for a log line. */
  get destination(): string {
    return listOf(
      this.#receivers.map(({ channel }) => channel.name),
      Infinity,
    );
  }

  /** How many alerts can reach Slack. Without a token, only those that are routed to a webhook can. */
  get reach(): 'all' | 'some' | 'none' {
    const { catchAll, channels } = this.setup.router;
    if (catchAll.name !== TERMINAL) return 'all';
    return channels.length > 1 ? 'some' : 'none';
  }

  /** Counts the messages that wait for channels which are not in this process's config. */
  pendingElsewhere(): { channel: string; alerts: number }[] {
    return unpostedByChannel(this.store).filter(({ channel }) => this.#isUnknown(channel));
  }

  /** Call this inside the transaction that changed the run. `judged` says that the rules have run on it again. */
  decide(stored: StoredRun, { judged, backfill }: { judged: boolean; backfill: boolean }): void {
    if (!judged && !isComplete(stored) && !followsLedger(stored)) return;
    const outcome = readRunOutcome(stored);
    if (!markDecided(stored, `${revisionOf(stored)} ${outcome}`, `${this.#configHash} ${backfill}`)) return;

    const { router, options, clock, isChecked } = this.setup;
    const run = readRunInfo(stored);
    const tallies = talliesOf(stored);
    const summary = { outcome, ...readLedger(stored), ...readBill(stored) };
    const alerts = tallies
      .map(withExpectedSeverity(stored, run, summary))
      .map((alert): Alert => ({ ...alert, run, route: router.routeOf(run, alert.problem) }));
    const now = clock.now();
    for (const receiver of this.#receivers) {
      const context = { ...receiver, run, summary, router, options, backfill, now };
      decideAlerts(alerts, context);
      if (run.complete && !backfill) resolveAlerts(alerts, context, (rule) => isChecked(run.job, rule));
    }
  }

  /**
   * Delivers all that is waiting, for a command that is about to exit. It cannot wait for a flood's digest to
   * fall due, so by default that digest is sent early. Returns one error for all the channels that failed.
   */
  async drain(early: readonly DigestKind[] = ['flood']): Promise<DeliveryError | undefined> {
    await this.#rerouteFromRemovedChannels();
    const outcomes = await allSettledOrThrow(
      this.#receivers.map(async (receiver) => {
        if (receiver.outbox.hasPending('reminder')) await this.#syncMutes(receiver);
        await queueDigests(receiver, this.setup.clock.now(), early);
        const error = await new Sender(receiver, this.setup.clock).drain();
        return error && this.#withChannelName(receiver, error);
      }),
    );
    const errors = outcomes.filter((error) => error !== undefined);
    // The caller tells the user whether anything is kept for another try.
    const main = errors.find(({ failure }) => failure.kind !== 'rejected') ?? errors[0];
    return main && new DeliveryError(errors.map(({ message }) => message).join(' '), main.failure);
  }

  /** Delivers messages as they are queued, until `interrupt` is aborted. */
  async run(interrupt: AbortSignal, onError: (error: DeliveryError) => void): Promise<void> {
    await this.#rerouteFromRemovedChannels();
    const stop = new AbortController();
    const signal = AbortSignal.any([interrupt, stop.signal]);
    const loops = this.#receivers.flatMap((receiver) => [
      new Sender(receiver, this.setup.clock).run(signal, (error) => {
        onError(this.#withChannelName(receiver, error));
      }),
      this.#pollDigestsAndMutes(receiver, signal),
    ]);
    await allSettledOrThrow(
      loops.map((loop) =>
        loop.finally(() => {
          stop.abort();
        }),
      ),
    );
  }

  /** Decides again, by the present config, on the runs whose alerts wait for a channel that the config lacks. */
  async #rerouteFromRemovedChannels(): Promise<void> {
    const { store } = this;
    const { router, clock } = this.setup;
    // A printed alert counts as delivered, and a user who forgot the token this time still wants it in Slack.
    if (router.catchAll.name === TERMINAL) return;
    for (const channel of stalledChannels(store, clock.now()).filter((name) => this.#isUnknown(name))) {
      await store.commit(() => {
        for (const run of abandonChannel(store, channel, router.catchAll.name))
          this.decide({ store, run }, { judged: true, backfill: false });
      });
    }
  }

  #isUnknown(channelName: string): boolean {
    return channelName !== TERMINAL && !this.#receivers.some(({ channel }) => channel.name === channelName);
  }

  async #pollDigestsAndMutes(receiver: Receiver, signal: AbortSignal): Promise<void> {
    const { clock } = this.setup;
    for (;;) {
      await queueDigests(receiver, clock.now());
      await clock.sleep(MINUTE_MS, signal);
      if (signal.aborted) return;
      await this.#syncMutes(receiver);
    }
  }

  /** A failed read loses nothing, as the reactions stay in Slack. Reporting a broken channel is the sender's job. */
  async #syncMutes(receiver: Receiver): Promise<void> {
    await syncMuteReactions(receiver, this.setup.clock.now()).catch((error: unknown) => {
      if (!(error instanceof DeliveryError)) throw error;
    });
  }

  #withChannelName({ channel }: Receiver, error: DeliveryError): DeliveryError {
    if (this.#receivers.length === 1) return error;
    return new DeliveryError(`${channel.name}: ${error.message}`, error.failure);
  }
}

/** As `Promise.all`, but it throws only after every task has ended, so that no task outlives the store. */
async function allSettledOrThrow<T>(tasks: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
