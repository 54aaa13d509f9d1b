import { Decisions } from '../store/decisions.js';
import { Outbox, type Claim, type MessageRef } from '../store/outbox.js';
import { Silences } from '../store/silences.js';
import { isStorageFault, type Store } from '../../history/store.js';
import { plural } from '../../base/format.js';
import { subjectsOf } from '../../model/message.js';
import { WEEK_MS } from '../../base/time-spans.js';
import { DeliveryError, type Channel } from './channel.js';
import type { Clock } from '../../base/clock.js';

/** A claimant that has not renewed its lease for this long is taken for dead. */
const LEASE_MS = 5000;
const RENEWAL_MS = 1000;
/** A renewal blocks the process while it waits for the history's lock, and the next one comes soon. */
const RENEWAL_WAIT_MS = 50;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
const BLOCKED_PAUSE_MS = 60_000;
/** A pause outlives the process, so a proxy's absurd Retry-After must not close the channel for good. */
const LONGEST_PAUSE_MS = 3_600_000;
/** An alert is given up once it is a week old and has failed this often, which takes most of a day. */
const MOST_TRIES = 200;
/** About ten minutes of tries, for an answer that may be a lasting refusal or may mean that the post landed. */
const MOST_UNEXPLAINED_TRIES = 10;
const POLL_MS = 200;
/** How long a command that is meant to finish keeps trying without a delivery. */
const PATIENCE_MS = 20_000;

/** Waits double from the first to the longest: between failed tries, and between amendments that bring no news. */
const waitAfter = (tries: number): number => Math.min(FIRST_WAIT_MS * 2 ** tries, LONGEST_WAIT_MS);

/** Carries alerts from the outbox to one channel, and owns every retry. */
export class Courier {
  readonly #outbox: Outbox;
  readonly #silences: Silences;
  /** Binds only this process, so that a restart with a mended token posts at once. */
  #blockedUntil = 0;

  constructor(
    private readonly store: Store,
    private readonly channel: Channel,
    private readonly clock: Clock,
  ) {
    this.#outbox = new Outbox(store, channel.name);
    this.#silences = new Silences(store);
  }

  /** Delivers what is waiting, and returns the error that kept anything back. */
  async drain(): Promise<DeliveryError | undefined> {
    await this.#hurry();
    let deadline = this.clock.now() + PATIENCE_MS;
    let rejection: DeliveryError | undefined;
    let setback: DeliveryError | undefined;
    for (let wait = this.#wait(); wait !== undefined; wait = this.#wait()) {
      if (this.clock.now() + wait > deadline) return this.#leftOver(setback) ?? rejection;
      await this.clock.sleep(wait);
      // Whoever holds the alert has renewed the lease meanwhile.
      if (this.#wait() !== 0) continue;
      setback = await this.#deliverNext();
      if (setback?.trouble.kind === 'rejected') rejection = setback;
      if (!setback) deadline = this.clock.now() + PATIENCE_MS;
    }
    return rejection;
  }

  /** Delivers alerts as they come, until the signal. A delivery under way is finished first. */
  async run(signal: AbortSignal, onError: (error: DeliveryError) => void): Promise<void> {
    await this.#hurry();
    while (!signal.aborted) {
      const wait = this.#wait() ?? POLL_MS;
      if (wait > 0) {
        await this.clock.sleep(Math.min(wait, POLL_MS), signal);
        continue;
      }
      const error = await this.#deliverNext();
      if (error) onError(error);
    }
  }

  #hurry(): Promise<void> {
    return this.store.commit(() => {
      this.#outbox.hurry();
    });
  }

  /** Something can be kept back without a try of ours: by an earlier Retry-After, or by another process. */
  #leftOver(setback: DeliveryError | undefined): DeliveryError | undefined {
    const backlog = this.#outbox.backlog(this.clock.now());
    if (!backlog) return undefined;
    if (setback && setback.trouble.kind !== 'rejected') return setback;
    const cause = backlog.isClaimed
      ? 'Another process is trying to deliver.'
      : (backlog.reason ?? 'Slack has asked us to wait.');
    const seconds = Math.ceil((this.#wait() ?? 0) / 1000);
    return new DeliveryError(
      `${plural(backlog.alerts, 'alert')} still pending, with the next try in ${seconds} s or more. ${cause}`,
      { kind: 'busy' },
    );
  }

  #wait(): number | undefined {
    // Only a clock that was set back leaves it this far ahead.
    if (this.#blockedUntil > this.clock.now() + BLOCKED_PAUSE_MS) this.#blockedUntil = 0;
    const due = this.#outbox.nextDue();
    return due === undefined ? undefined : Math.max(0, Math.max(due, this.#blockedUntil) - this.clock.now());
  }

  async #deliverNext(): Promise<DeliveryError | undefined> {
    const alert = await this.store.commit(() =>
      this.#outbox.claim(this.clock.now(), this.clock.now() + LEASE_MS),
    );
    if (!alert) return undefined;
    if (this.#wasSilenced(alert)) {
      await this.store.commit(() => {
        this.#outbox.undelivered(alert, { status: 'held', reason: 'silenced' });
        new Decisions(this.store, this.channel.name).silenceReport(alert.id);
      });
      return undefined;
    }
    const stopRenewing = this.clock.every(RENEWAL_MS, () => {
      this.#tryToRenew(alert);
    });
    try {
      const posted = await this.#send(alert);
      await this.store.commit(() => {
        const now = this.clock.now();
        this.#outbox.pause(now + this.channel.spacingMs);
        if (posted) this.#outbox.delivered(alert, posted, now, now + waitAfter(alert.deliveries));
      });
      return undefined;
    } catch (error) {
      if (!(error instanceof DeliveryError)) throw error;
      const setback = finalErrorOf(alert, error, this.clock.now()) ?? error;
      await this.store.commit(() => {
        this.#recordSetback(alert, setback);
      });
      return setback;
    } finally {
      stopRenewing();
    }
  }

  /** A silence can come while a message waits. */
  #wasSilenced({ content, posted, inDoubtSince }: Claim): boolean {
    const subjects = subjectsOf(content);
    if (posted || inDoubtSince !== null || subjects.length === 0) return false;
    return subjects.every(this.#silences.at(this.clock.now()));
  }

  #renew(alert: Claim): boolean {
    return this.#outbox.renew(alert, this.clock.now() + LEASE_MS);
  }

  /** Runs on a timer, where nobody could catch an error. */
  #tryToRenew(alert: Claim): void {
    try {
      this.store.waitingAtMost(RENEWAL_WAIT_MS, () => this.#renew(alert));
    } catch (error) {
      if (!isStorageFault(error)) throw error;
    }
  }

  /** Undefined if another process has taken the alert over meanwhile. */
  async #send(alert: Claim): Promise<MessageRef | undefined> {
    const { content, posted, thread, inDoubtSince } = alert;
    const updated = posted && (await this.channel.update(posted, content));
    if (updated) return updated;
    if (inDoubtSince === null) return this.channel.post(content, thread);

    // Slack has no idempotent post, so after an unknown outcome we look before we post again.
    const found = await this.channel.find({
      key: content.key,
      since: inDoubtSince,
      channelId: this.#outbox.knownChannelId(),
      replaces: posted,
    });
    if (!(await this.store.commit(() => this.#renew(alert)))) return undefined;
    // Only a report can have changed since.
    const current = found && content.kind === 'report' ? await this.channel.update(found, content) : found;
    return current ?? this.channel.post(content, thread);
  }

  #recordSetback(alert: Claim, { message: reason, trouble }: DeliveryError): void {
    const now = this.clock.now();
    const told = trouble.kind === 'busy' ? trouble.retryAfterMs : undefined;
    const backsOff = told === undefined && trouble.kind !== 'rejected';
    this.#outbox.pause(now + Math.min(told ?? this.channel.spacingMs, LONGEST_PAUSE_MS));
    this.#outbox.undelivered(alert, {
      status: trouble.kind === 'rejected' ? 'failed' : 'pending',
      reason,
      mayHaveArrived: trouble.kind === 'in-doubt' || trouble.kind === 'unexplained',
      retryAt: backsOff ? now + waitAfter(alert.failures) : now,
    });
    if (trouble.kind === 'blocked') this.#blockedUntil = now + BLOCKED_PAUSE_MS;
  }
}

/** The error with which to give up, if this failure is the alert's last. */
function finalErrorOf(
  alert: Claim,
  { message, trouble }: DeliveryError,
  now: number,
): DeliveryError | undefined {
  if (trouble.kind === 'rejected') return undefined;
  const tries = alert.failures + 1;
  // An odd answer at the end of a long outage is not yet a lasting one.
  const isRefused =
    trouble.kind === 'unexplained' && alert.reason === message && tries >= MOST_UNEXPLAINED_TRIES;
  // Time alone would let a jump of the clock end it, and tries alone a command that runs every minute.
  const isStale = tries >= MOST_TRIES && now - (alert.queuedAt ?? now) >= WEEK_MS;
  if (!isRefused && !isStale) return undefined;
  return new DeliveryError(`${message} The alert is given up after ${tries} tries.`, { kind: 'rejected' });
}
