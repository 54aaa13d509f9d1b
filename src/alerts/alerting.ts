import { readRunFacts, takeChange } from './store/alert-facts.js';
import type { DigestKind } from './store/decisions.js';
import { talliesOf } from '../history/runs/problems.js';
import type { StoredRun } from '../history/scope.js';
import type { Store } from '../history/store.js';
import { troubledChannels, untoldByChannel, vacate } from './store/stranded.js';
import { listOf } from '../base/format.js';
import { MINUTE_MS } from '../base/time-spans.js';
import type { AlertOptions } from './config.js';
import { casesOf } from './policy/cases.js';
import { DeliveryError, TERMINAL } from './delivery/channel.js';
import type { Clock } from '../base/clock.js';
import { Courier } from './delivery/courier.js';
import { decideReport } from './policy/decide.js';
import { Desk, digestOf } from './policy/desk.js';
import { queueDigests } from './policy/digests.js';
import { readMutes } from './policy/mutes.js';
import { resolveIncidents } from './policy/resolve.js';
import type { Router } from './policy/router.js';

export interface AlertingSetup {
  readonly router: Router;
  readonly options: AlertOptions;
  readonly clock: Clock;
  /** A rule that is switched off finds nothing, which is no cure. */
  readonly isChecked: (job: string, rule: string) => boolean;
}

/** All that the rest of the program knows of alerts. Each channel has loops of its own, so none waits for another. */
export class Alerting {
  readonly #desks: readonly Desk[];
  readonly #policy: string;

  constructor(
    private readonly store: Store,
    private readonly setup: AlertingSetup,
  ) {
    const { router, options } = setup;
    this.#desks = router.channels.map((channel) => new Desk(store, channel));
    this.#policy = digestOf([this.destination, router.routes, options]);
  }

  /** Where reports go, for a log line. */
  get destination(): string {
    return listOf(
      this.#desks.map(({ channel }) => channel.name),
      Infinity,
    );
  }

  /** How much of what is reported can reach Slack. Without a token, only routes to webhooks do. */
  get reach(): 'all' | 'some' | 'none' {
    const { catchAll, channels } = this.setup.router;
    if (catchAll.name !== TERMINAL) return 'all';
    return channels.length > 1 ? 'some' : 'none';
  }

  /** What waits for channels that this process is not set up to reach. */
  pendingElsewhere(): { channel: string; alerts: number }[] {
    return untoldByChannel(this.store).filter(({ channel }) => this.#isForeign(channel));
  }

  /** Call it inside the transaction that changed the run. `judged`: the rules have looked at it again. */
  decide(rows: StoredRun, { judged, backfill }: { judged: boolean; backfill: boolean }): void {
    if (!takeChange(rows, judged, `${this.#policy} ${backfill}`)) return;

    const { router, options, clock, isChecked } = this.setup;
    const run = readRunFacts(rows);
    const cases = casesOf(talliesOf(rows)).map((found) => ({
      ...found,
      route: router.routeOf(run, found),
    }));
    const review = { rows, run, cases, backfill, options, now: clock.now() };
    for (const desk of this.#desks) {
      decideReport(desk, review, ({ route }) => router.channelOf(route) === desk.channel);
      if (run.complete && !backfill) resolveIncidents(desk, review, (rule) => isChecked(run.job, rule));
    }
  }

  /**
   * Delivers what is waiting, and returns an error that tells of all that was kept back.
   * The caller is about to exit, so it cannot wait for a flood to gather.
   */
  async drain(early: readonly DigestKind[] = ['flood']): Promise<DeliveryError | undefined> {
    await this.#readdress();
    const outcomes = await allEnded(
      this.#desks.map(async (desk) => {
        if (desk.outbox.hasPending('reminder')) await this.#readMutes(desk);
        await queueDigests(desk, this.setup.clock.now(), early);
        return this.#named(desk, await this.#courier(desk).drain());
      }),
    );
    const errors = outcomes.filter((error) => error !== undefined);
    const kept = errors.find(({ trouble }) => trouble.kind !== 'rejected') ?? errors[0];
    return kept && new DeliveryError(errors.map(({ message }) => message).join(' '), kept.trouble);
  }

  /** Delivers alerts as they come, until the signal. */
  async run(interrupt: AbortSignal, onError: (error: DeliveryError) => void): Promise<void> {
    await this.#readdress();
    const stop = new AbortController();
    const signal = AbortSignal.any([interrupt, stop.signal]);
    const loops = this.#desks.flatMap((desk) => [
      this.#courier(desk).run(signal, (error) => {
        onError(this.#named(desk, error));
      }),
      this.#keepUp(desk, signal),
    ]);
    await allEnded(
      loops.map((loop) =>
        loop.finally(() => {
          stop.abort();
        }),
      ),
    );
  }

  /** Decides again, as the config now stands, on the runs whose alerts never reached a channel that it has dropped. */
  async #readdress(): Promise<void> {
    const { store } = this;
    const { router, clock } = this.setup;
    // Printing an alert would use it up, and whoever forgot the token this time still wants it in Slack.
    const heir = router.catchAll.name;
    if (heir === TERMINAL) return;
    for (const channel of troubledChannels(store, clock.now()).filter((name) => this.#isForeign(name))) {
      await store.commit(() => {
        for (const run of vacate(store, channel, heir))
          this.decide({ store, run }, { judged: true, backfill: false });
      });
    }
  }

  #isForeign(name: string): boolean {
    return name !== TERMINAL && !this.#desks.some(({ channel }) => channel.name === name);
  }

  async #keepUp(desk: Desk, signal: AbortSignal): Promise<void> {
    const { clock } = this.setup;
    for (;;) {
      await queueDigests(desk, clock.now());
      await clock.sleep(MINUTE_MS, signal);
      if (signal.aborted) return;
      await this.#readMutes(desk);
    }
  }

  /** Reactions stay where they are until the next look, and a channel's troubles are the courier's to report. */
  async #readMutes(desk: Desk): Promise<void> {
    await readMutes(desk, this.setup.clock.now()).catch((error: unknown) => {
      if (!(error instanceof DeliveryError)) throw error;
    });
  }

  #courier({ channel }: Desk): Courier {
    return new Courier(this.store, channel, this.setup.clock);
  }

  #named<E extends DeliveryError | undefined>({ channel }: Desk, error: E): E | DeliveryError {
    return error && this.#desks.length > 1
      ? new DeliveryError(`${channel.name}: ${error.message}`, error.trouble)
      : error;
  }
}

/** Fails only once all have ended, so that none outlives the store. */
async function allEnded<T>(tasks: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
