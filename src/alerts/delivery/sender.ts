import type { Clock } from '../../base/clock.js';
import { plural } from '../../base/format.js';
import { isStorageFault } from '../../history/store.js';
import { subjectsOf, type Message, type MessageRef } from '../message.js';
import { render } from '../render/render.js';
import { mayBePosted, type OutboxEntry } from '../store/outbox.js';
import { DeliveryError } from './channel.js';
import type { Receiver } from './receiver.js';
import { backOffMs, rejectIfLastTry } from './retries.js';

/** A process that has not renewed its lease on an entry for this long is assumed dead. */
const LEASE_MS = 5000;
const RENEWAL_MS = 1000;
/** A renewal blocks the process while it waits for the history's lock, so it gives up soon. The next one follows. */
const RENEWAL_WAIT_MS = 50;
const BLOCKED_PAUSE_MS = 60_000;
/** A pause is stored in the history, so an absurd Retry-After from a proxy could close the channel for good. */
const LONGEST_PAUSE_MS = 3_600_000;
const POLL_MS = 200;
/** How long `drain` keeps trying without a successful delivery. */
const DRAIN_TIMEOUT_MS = 20_000;

/** Renders the outbox's entries and sends them to one channel. All retries happen here. */
export class Sender {
  /** Not stored, so that a restart with a corrected token posts at once. */
  #blockedUntil = 0;

  constructor(
    private readonly receiver: Receiver,
    private readonly clock: Clock,
  ) {}

  /** Delivers all that is waiting. If anything is left or was rejected, returns the reason. */
  async drain(): Promise<DeliveryError | undefined> {
    await this.#clearBackOffs();
    let deadline = this.clock.now() + DRAIN_TIMEOUT_MS;
    let rejection: DeliveryError | undefined;
    let lastError: DeliveryError | undefined;
    for (let wait = this.#msUntilDue(); wait !== undefined; wait = this.#msUntilDue()) {
      if (this.clock.now() + wait > deadline) return this.#backlogError(lastError) ?? rejection;
      await this.clock.sleep(wait);
      // Another process has renewed its lease on the entry meanwhile.
      if (this.#msUntilDue() !== 0) continue;
      lastError = await this.#deliverNext();
      if (lastError?.failure.kind === 'rejected') rejection = lastError;
      if (!lastError) deadline = this.clock.now() + DRAIN_TIMEOUT_MS;
    }
    return rejection;
  }

  /** Delivers entries as they are queued, until `signal` is aborted. A delivery under way is finished first. */
  async run(signal: AbortSignal, onError: (error: DeliveryError) => void): Promise<void> {
    await this.#clearBackOffs();
    while (!signal.aborted) {
      const wait = this.#msUntilDue() ?? POLL_MS;
      if (wait > 0) {
        await this.clock.sleep(Math.min(wait, POLL_MS), signal);
        continue;
      }
      const error = await this.#deliverNext();
      if (error) onError(error);
    }
  }

  #clearBackOffs(): Promise<void> {
    const { store, outbox } = this.receiver;
    return store.commit(() => {
      outbox.clearBackOffs();
    });
  }

  /** Entries can be left although no try of ours failed: an earlier Retry-After or another process holds them. */
  #backlogError(lastError: DeliveryError | undefined): DeliveryError | undefined {
    const backlog = this.receiver.outbox.backlog(this.clock.now());
    if (!backlog) return undefined;
    if (lastError && lastError.failure.kind !== 'rejected') return lastError;
    const cause = backlog.isClaimed
      ? 'Another process is trying to deliver.'
      : (backlog.reason ?? 'Slack has asked shufflewatch to wait.');
    const seconds = Math.ceil((this.#msUntilDue() ?? 0) / 1000);
    return new DeliveryError(
      `${plural(backlog.entries, 'alert')} still pending, with the next try in ${seconds} s or more. ${cause}`,
      { kind: 'busy' },
    );
  }

  /** Undefined if nothing is waiting. */
  #msUntilDue(): number | undefined {
    // The block ends this far in the future only if the clock has been set back.
    if (this.#blockedUntil > this.clock.now() + BLOCKED_PAUSE_MS) this.#blockedUntil = 0;
    const due = this.receiver.outbox.nextDue();
    return due === undefined ? undefined : Math.max(0, Math.max(due, this.#blockedUntil) - this.clock.now());
  }

  async #deliverNext(): Promise<DeliveryError | undefined> {
    const { store, channel, outbox, decisions } = this.receiver;
    const entry = await store.commit(() => outbox.claim(this.clock.now(), this.clock.now() + LEASE_MS));
    if (!entry) return undefined;
    const message = render(entry.notification);
    if (!mayBePosted(entry) && this.#isSilenced(message)) {
      await store.commit(() => {
        outbox.markUndelivered(entry, { status: 'held', reason: 'silenced' });
        decisions.markSilenced(entry.id);
      });
      return undefined;
    }
    const stopRenewing = this.clock.every(RENEWAL_MS, () => {
      this.#tryToRenew(entry);
    });
    try {
      const posted = await this.#send(entry, message);
      await store.commit(() => {
        const now = this.clock.now();
        outbox.pause(now + channel.spacingMs);
        if (posted) outbox.markDelivered(entry, posted, now, now + backOffMs(entry.deliveries));
      });
      return undefined;
    } catch (thrown) {
      if (!(thrown instanceof DeliveryError)) throw thrown;
      const error = rejectIfLastTry(entry, thrown, this.clock.now());
      await store.commit(() => {
        this.#recordFailure(entry, error);
      });
      return error;
    } finally {
      stopRenewing();
    }
  }

  /** A silence can be added while a message waits in the outbox. */
  #isSilenced(message: Message): boolean {
    const subjects = subjectsOf(message);
    return subjects.length > 0 && subjects.every(this.receiver.silences.matcherAt(this.clock.now()));
  }

  #renew(entry: OutboxEntry): boolean {
    return this.receiver.outbox.renew(entry, this.clock.now() + LEASE_MS);
  }

  /** This runs on a timer, where a thrown error would end the process. */
  #tryToRenew(entry: OutboxEntry): void {
    try {
      this.receiver.store.waitingAtMost(RENEWAL_WAIT_MS, () => this.#renew(entry));
    } catch (error) {
      if (!isStorageFault(error)) throw error;
    }
  }

  /** Returns where the message is, or undefined if another process has claimed the entry meanwhile. */
  async #send(entry: OutboxEntry, message: Message): Promise<MessageRef | undefined> {
    const { store, channel, outbox } = this.receiver;
    const { posted, thread, inDoubtSince } = entry;
    const updated = posted && (await channel.update(posted, message));
    if (updated) return updated;
    if (inDoubtSince === null) return channel.post(message, thread);

    // Slack has no idempotent post, so after an unknown outcome we search the channel before we post again.
    const found = await channel.find({
      key: message.key,
      since: inDoubtSince,
      channelId: outbox.knownChannelId(),
      replaces: posted,
    });
    if (!(await store.commit(() => this.#renew(entry)))) return undefined;
    // A report may have changed since that post. Other messages never change.
    const current = found && message.kind === 'report' ? await channel.update(found, message) : found;
    return current ?? channel.post(message, thread);
  }

  #recordFailure(entry: OutboxEntry, { message: reason, failure }: DeliveryError): void {
    const { channel, outbox } = this.receiver;
    const now = this.clock.now();
    const retryAfterMs = failure.kind === 'busy' ? failure.retryAfterMs : undefined;
    const backsOff = retryAfterMs === undefined && failure.kind !== 'rejected';
    outbox.pause(now + Math.min(retryAfterMs ?? channel.spacingMs, LONGEST_PAUSE_MS));
    outbox.markUndelivered(entry, {
      status: failure.kind === 'rejected' ? 'failed' : 'pending',
      reason,
      mayHaveArrived: failure.kind === 'in-doubt' || failure.kind === 'unexplained',
      retryAt: backsOff ? now + backOffMs(entry.failures) : now,
    });
    if (failure.kind === 'blocked') this.#blockedUntil = now + BLOCKED_PAUSE_MS;
  }
}
