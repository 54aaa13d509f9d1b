import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;

/** Ends early, without an error, when the signal is aborted. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** @param failures How many attempts in a row have failed, from 1. */
export function backOff(failures: number, signal: AbortSignal): Promise<void> {
  return pause(Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS), signal);
}

/** Aborts `ms` after `signal` does, without keeping the process alive meanwhile. */
export function delayed(signal: AbortSignal, ms: number): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => {
    void setTimeout(ms, undefined, { ref: false }).then(() => {
      later.abort();
    });
  });
  // Every socket that is given the signal listens to it.
  setMaxListeners(0, later.signal);
  return later.signal;
}
