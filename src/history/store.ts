import { existsSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { messageOf, UserError } from '../base/user-error.js';
import type { LockWaiter } from './database/lock-waiter.js';
import { migrate, pendingMigrations, rewriteIfOwed } from './database/migrate.js';
import { ensurePrivateFile } from './database/private-file.js';
import { isCopy, noteRestored } from './database/restored.js';
import type { OwnTime } from './retention/own-time.js';
import { StoredTime } from './retention/stored-time.js';

type Value = string | number | Buffer | null | undefined;
/** The value of one `?`, or the values of all the named parameters. */
type Parameter = Value | Readonly<Record<string, Value>>;

/** How long a write waits for another process's transaction. */
const BUSY_TIMEOUT_MS = 30_000;

/** A long reader makes the write-ahead log grow. Afterwards it is cut back to this. */
const IDLE_WAL_BYTES = 64 * 1024 * 1024;

/** An open history database. Row types are not checked: the caller declares what its SQL selects. */
export class Store {
  readonly #statements = new Map<string, Database.Statement<Parameter[]>>();
  #waiter: LockWaiter | undefined;
  #storedTime: StoredTime | undefined;

  private constructor(readonly database: Database.Database) {}

  /** Creates the file if need be, and brings it up to date. */
  static open(path: string): Store {
    return Store.#connectToWrite(path, BUSY_TIMEOUT_MS);
  }

  /** An empty history that SQLite keeps in a file without a name, so nothing is left even if the process is killed. */
  static temporary(): Store {
    const database = new Database('');
    migrate(database);
    return new Store(database);
  }

  /** Like `open`, for a service: both the opening and `whenFree` wait for as long as the history is locked. */
  static async openWaiting(path: string, waiter: LockWaiter): Promise<Store> {
    const store = await waiter.retryWhileLocked(() => Store.#connectToWrite(path, 0));
    store.#setBusyTimeout(BUSY_TIMEOUT_MS);
    store.#waiter = waiter;
    return store;
  }

  static #connectToWrite(path: string, timeout: number): Store {
    return Store.#connect(path, { timeout }, (database) => {
      // Checked first, so that a file that is not ours, or is too new, stays untouched.
      const pending = pendingMigrations(database);
      if (isCopy(database)) {
        migrate(database);
        noteRestored(database);
      }
      // Lets retention shrink the file. It can be chosen only before the first table is made.
      if (database.pragma('page_count', { simple: true }) === 0) database.pragma('auto_vacuum = INCREMENTAL');
      database.pragma('journal_mode = WAL');
      database.pragma(`journal_size_limit = ${IDLE_WAL_BYTES}`);
      // With many runs at once, every transaction touches more pages than the default of 1,000.
      database.pragma('wal_autocheckpoint = 10000');
      // With less, a power cut can undo the commit that says an alert is being posted.
      database.pragma('synchronous = FULL');
      if (pending.length > 0) migrate(database);
      rewriteIfOwed(database);
    });
  }

  /** Nothing done through this connection can change the history. An older file is upgraded first. */
  static openReadOnly(path: string): Store {
    if (Store.needsUpgrade(path)) Store.open(path).close();
    return Store.#connectReadOnly(path);
  }

  /** @throws UserError if the history is missing or too new. */
  static needsUpgrade(path: string): boolean {
    return Store.readingAsIs(path, ({ database }) => pendingMigrations(database)).length > 0;
  }

  /** `read` sees one snapshot, whatever is written or pruned meanwhile. */
  static reading<T>(path: string, read: (store: Store) => T): T {
    return Store.openReadOnly(path).#closingAfter((store) => store.database.transaction(read)(store));
  }

  /** For copying: an older file keeps its format, so that the release which wrote it can still open it. */
  static readingAsIs<T>(path: string, read: (store: Store) => T): T {
    return Store.#connectReadOnly(path).#closingAfter(read);
  }

  static #connectReadOnly(path: string): Store {
    if (!existsSync(path)) {
      throw new UserError(
        `There is no history at ${path}. Run "demo", "run" or "analyze" first, or name the file with --db.`,
      );
    }
    const connect = (readonly: boolean): Store =>
      Store.#connect(path, { readonly, timeout: BUSY_TIMEOUT_MS }, pendingMigrations);
    try {
      return connect(true);
    } catch (error) {
      if (!awaitsRollback(error)) throw error;
      connect(false).close();
      return connect(true);
    }
  }

  static #connect(
    path: string,
    options: Database.Options,
    prepare: (database: Database.Database) => void,
  ): Store {
    let database: Database.Database | undefined;
    try {
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
        throw new Error('it is a folder, not a file');
      if (path !== ':memory:') ensurePrivateFile(path);
      database = new Database(path, options);
      prepare(database);
      return new Store(database);
    } catch (error) {
      database?.close();
      throw new UserError(`Cannot open the history ${path}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.#prepare(sql).run(...parameters).changes;
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  /** Like `all`, but twice as fast for thousands of wide rows, whose objects better-sqlite3 is slow to build. */
  many<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    const statement = this.#prepare(sql).raw();
    const names = statement.columns().map(({ name }) => name);
    return (statement.all(...parameters) as unknown[][]).map((values) => {
      const row: Record<string, unknown> = {};
      names.forEach((name, index) => (row[name] = values[index]));
      return row as Row;
    });
  }

  /** The second column of each row, by the first. */
  pairs<Key, Found>(sql: string, ...parameters: Parameter[]): Map<Key, Found> {
    return new Map(
      this.#prepare(sql)
        .raw()
        .all(...parameters) as [Key, Found][],
    );
  }

  /** The first column of each row. */
  column<Found>(sql: string, ...parameters: Parameter[]): Found[] {
    return this.#prepare(sql)
      .pluck()
      .all(...parameters) as Found[];
  }

  /**
   * Takes the write lock at once: a transaction that upgrades later fails instead of waiting.
   * Inside another transaction, the work simply becomes part of it.
   */
  transaction<T>(work: () => T): T {
    if (this.database.inTransaction) return work();
    return this.database
      .transaction(() => {
        // Whatever the work stores is stamped with this reading of the clock.
        this.#time.readClock();
        return work();
      })
      .immediate();
  }

  /** The time by which the history ages, as of the latest transaction. */
  get ownTime(): OwnTime {
    return this.#time.current;
  }

  /**
   * Every write of a service goes through here, and waits for the lock without blocking the process. `write` may
   * be tried many times, so it must be one transaction, one statement, or harmless to repeat.
   */
  async whenFree<T>(write: () => T): Promise<T> {
    return this.#waiter ? this.#waiter.retryWhileLocked(() => this.waitingAtMost(0, write)) : write();
  }

  /** One transaction, through `whenFree`. */
  commit<T>(work: () => T): Promise<T> {
    return this.whenFree(() => this.transaction(work));
  }

  /** Throws SQLITE_BUSY if the write lock is not free within `ms`. */
  waitingAtMost<T>(ms: number, write: () => T): T {
    this.#setBusyTimeout(ms);
    try {
      return write();
    } finally {
      this.#setBusyTimeout(BUSY_TIMEOUT_MS);
    }
  }

  /** The file's size, less the pages that are free to be used again. */
  get bytesInUse(): number {
    return (this.#header('page_count') - this.#header('freelist_count')) * this.#header('page_size');
  }

  /** Gives free pages back to the file system, and returns whether there were any. */
  releaseFreePages(most: number): boolean {
    const before = this.#header('page_count');
    this.database.exec(`PRAGMA incremental_vacuum(${most})`);
    return this.#header('page_count') < before;
  }

  close(): void {
    this.database.close();
  }

  #closingAfter<T>(use: (store: Store) => T): T {
    try {
      return use(this);
    } finally {
      this.close();
    }
  }

  /** Made on first use, since a file that is read as it is may lack the table. */
  get #time(): StoredTime {
    return (this.#storedTime ??= new StoredTime(this.database));
  }

  #setBusyTimeout(ms: number): void {
    this.database.pragma(`busy_timeout = ${ms}`);
  }

  #header(field: string): number {
    return this.database.pragma(field, { simple: true }) as number;
  }

  #prepare(sql: string): Database.Statement<Parameter[]> {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}

/** A restored copy whose upgrade was killed has a journal beside it, which only a writing connection can roll back. */
function awaitsRollback(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Database.SqliteError && cause.code === 'SQLITE_READONLY_ROLLBACK';
}

/** True for a full disk, a locked file and the like, which are problems of the machine and not bugs. */
export function isStorageFault(error: unknown): boolean {
  return (
    error instanceof Database.SqliteError &&
    /^SQLITE_(BUSY|FULL|IOERR|READONLY|CORRUPT|CANTOPEN)/.test(error.code)
  );
}
