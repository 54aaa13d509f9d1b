/** Lets a service wait, without limit, while another process holds the history's write lock. */
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

const POLL_MS = 20;
/** Processes that share a history take turns all the time. Only a wait longer than this is reported. */
const TROUBLE_MS = 5000;
/** A service that is stopping still waits this long, to record a post that it has just made. */
const LAST_WAIT_MS = 2000;

interface Log {
  info(message: string): void;
  warn(message: string): void;
}

/** SQLite's own wait blocks the thread, and with it heartbeats, health checks and signals. This one does not. */
export class LockWaiter {
  #lockedSince: number | undefined;
  #stoppingSince: number | undefined;
  #isLockedOut = false;

  constructor(
    private readonly signal: AbortSignal,
    private readonly log: Log,
  ) {}

  /** Whether a write has been waiting for longer than is usual. */
  get isLockedOut(): boolean {
    return this.#isLockedOut;
  }

  /**
   * Repeats `attempt` until it does not find the history locked.
   * @throws The signal's reason, if the service is stopped meanwhile.
   */
  async retryWhileLocked<T>(attempt: () => T): Promise<T> {
    for (;;) {
      try {
        const result = attempt();
        this.#noteFree();
        return result;
      } catch (error) {
        if (!isLocked(error)) throw error;
        this.#noteLocked();
      }
      await sleep(POLL_MS);
    }
  }

  #noteLocked(): void {
    const now = performance.now();
    if (this.signal.aborted && now - (this.#stoppingSince ??= now) >= LAST_WAIT_MS) throw this.signal.reason;
    if (this.#isLockedOut || now - (this.#lockedSince ??= now) < TROUBLE_MS) return;
    this.#isLockedOut = true;
    this.log.warn("Another process holds the history's write lock. Waiting until it is free.");
  }

  #noteFree(): void {
    if (this.#isLockedOut) this.log.info('The history can be written again.');
    this.#isLockedOut = false;
    this.#lockedSince = undefined;
  }
}

function isLocked(error: unknown): boolean {
  if (error instanceof Database.SqliteError) return error.code.startsWith('SQLITE_BUSY');
  return error instanceof Error && isLocked(error.cause);
}
