/** What has been done with each event log, so that it is not fetched or sent again. */
import type { RunRef } from '../../model/run.js';
import { APPLICATION_SCOPE, markStale, type StoredRun } from '../scope.js';
import type { Store } from '../store.js';

interface LogCopy {
  readonly log: string;
  readonly version: string;
}

export interface Shipped {
  /** Identifies how the log's events were numbered. `events` is valid only for the same numbering. */
  readonly numbering: string;
  readonly events: number;
  /** The state of the log's files when they were last read to their end. */
  readonly version: string | null;
}

export function fetchedRun(store: Store, { log, version }: LogCopy): RunRef | undefined {
  return store.get<RunRef>(
    'SELECT run_id AS runId, app_id AS appId FROM sw_fetched_logs JOIN sw_runs USING (run) WHERE log = ? AND version = ?',
    log,
    version,
  );
}

export function noteFetched({ store, run }: StoredRun, { log, version }: LogCopy): void {
  store.run('INSERT OR REPLACE INTO sw_fetched_logs VALUES (?, ?, ?)', log, version, run);
}

/** Makes the rules judge every query and the application again, as reading the log again would. */
export function markAllStale({ store, run }: StoredRun): void {
  store.run('UPDATE sw_scopes SET stale = 1 WHERE run = ?', run);
  // A run from an older history has no row for its application yet.
  markStale({ store, run }, APPLICATION_SCOPE);
}

/** How far logs have been shipped to one topic. */
export class ShippingProgress {
  constructor(
    private readonly store: Store,
    private readonly topic: string,
  ) {}

  get(log: string): Shipped | undefined {
    const sql = 'SELECT numbering, events, version FROM sw_shipped_logs WHERE topic = ? AND log = ?';
    return this.store.get<Shipped>(sql, this.topic, log);
  }

  set(log: string, { numbering, events, version }: Shipped): Promise<void> {
    const sql = 'INSERT OR REPLACE INTO sw_shipped_logs VALUES (?, ?, ?, ?, ?)';
    return this.#write(sql, log, numbering, events, version);
  }

  /** Forgets the logs under a folder that are no longer there. */
  keepOnly(folder: string, logs: readonly string[]): Promise<void> {
    return this.#write(
      `DELETE FROM sw_shipped_logs WHERE topic = ? AND instr(log, ?) = 1 AND log NOT IN (SELECT value FROM json_each(?))`,
      folder.replace(/\/?$/, '/'),
      JSON.stringify(logs),
    );
  }

  hasCaughtUpWith(path: string): boolean {
    const sql = 'SELECT 1 FROM sw_followed_paths WHERE topic = ? AND path = ?';
    return this.store.get(sql, this.topic, path) !== undefined;
  }

  noteCaughtUpWith(path: string): Promise<void> {
    return this.#write('INSERT OR IGNORE INTO sw_followed_paths VALUES (?, ?)', path);
  }

  /** The statement's first parameter is the topic. */
  async #write(sql: string, ...parameters: (string | number | null)[]): Promise<void> {
    await this.store.whenFree(() => this.store.run(sql, this.topic, ...parameters));
  }
}
