/** How long to wait between tries, and when to stop trying. */
import { WEEK_MS } from '../../base/time-spans.js';
import type { OutboxEntry } from '../store/outbox.js';
import { DeliveryError } from './channel.js';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
/** A message fails for good once it is a week old and this many tries have failed. They take most of a day. */
const MAX_TRIES = 200;
/** About ten minutes of tries, for an unknown answer that may be a permanent refusal or may mean success. */
const MAX_UNEXPLAINED_TRIES = 10;

/** The wait doubles each time. It applies between failed tries, and between updates that only change figures. */
export const backOffMs = (tries: number): number => Math.min(FIRST_WAIT_MS * 2 ** tries, LONGEST_WAIT_MS);

/** Returns `error`, or a rejection in its place if this try was the entry's last. */
export function rejectIfLastTry(entry: OutboxEntry, error: DeliveryError, now: number): DeliveryError {
  const { message, failure } = error;
  if (failure.kind === 'rejected') return error;
  const tries = entry.failures + 1;
  // It takes the same answer twice in a row, since one odd answer may just be the end of a long outage.
  const isRefused =
    failure.kind === 'unexplained' && entry.reason === message && tries >= MAX_UNEXPLAINED_TRIES;
  // Age alone is not enough, as the clock can jump. Nor are tries alone, as a command can run every minute.
  const isExpired = tries >= MAX_TRIES && now - (entry.queuedAt ?? now) >= WEEK_MS;
  if (!isRefused && !isExpired) return error;
  return new DeliveryError(`${message} Gave up after ${tries} tries.`, { kind: 'rejected' });
}
