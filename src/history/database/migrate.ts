import { readdirSync, readFileSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { maskStoredSecrets } from './mask-stored-secrets.js';
import { renameJobs } from './rename-jobs/index.js';
import { shareOutWaste } from './share-out-waste.js';

const FOLDER = new URL('../../../migrations/', import.meta.url);

/** "SHFW", in the header field that SQLite keeps for telling which program a file belongs to. */
const APPLICATION_ID = 0x53484657;

/** The changes to stored data that SQL cannot make, by migration number. A step runs after its file, in the same transaction. */
const CODE_STEPS: Readonly<Record<number, (database: Database) => void>> = {
  11: (database) => {
    if (maskStoredSecrets(database)) database.exec('CREATE TABLE sw_rewrite_owed (unused)');
  },
  15: renameJobs,
  23: shareOutWaste,
};

const numberOf = (file: string): number => parseInt(file, 10);

const header = (database: Database, field: string): number =>
  database.pragma(field, { simple: true }) as number;

/** The files not yet applied, in order. The database's `user_version` is the number of the last one that was. */
export function pendingMigrations(database: Database): string[] {
  const files = readdirSync(FOLDER)
    .filter((name) => /^\d+-.+\.sql$/.test(name))
    .sort();
  const latest = numberOf(files.at(-1) ?? '0');
  // Read in one transaction, because another process may be creating the same file.
  return database.transaction(() => {
    const version = header(database, 'user_version');
    const isEmpty = database.prepare('SELECT 1 FROM sqlite_schema').get() === undefined;
    if (!isEmpty && header(database, 'application_id') !== APPLICATION_ID) {
      throw new Error("it is another program's database");
    }
    if (version > latest) {
      throw new Error(
        `it has format ${version} and this shufflewatch knows only ${latest}. Upgrade shufflewatch.`,
      );
    }
    return files.filter((file) => numberOf(file) > version);
  })();
}

/** Applies all pending migrations, or none. They are listed under the write lock, so two processes can safely race. */
export function migrate(database: Database): void {
  database
    .transaction(() => {
      const hasData = header(database, 'user_version') > 0;
      for (const file of pendingMigrations(database)) {
        database.exec(readFileSync(new URL(file, FOLDER), 'utf8'));
        if (hasData) CODE_STEPS[numberOf(file)]?.(database);
        database.pragma(`user_version = ${numberOf(file)}`);
      }
      database.pragma(`application_id = ${APPLICATION_ID}`);
    })
    .immediate();
}

/**
 * A secret that was masked remains in the free parts of pages, and in the write-ahead log. The rewrite that
 * removes it cannot be part of the upgrade's transaction, so a table marks it as owed until it has succeeded.
 */
export function rewriteIfOwed(database: Database): void {
  if (database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'sw_rewrite_owed'").get())
    database.exec('VACUUM; DROP TABLE IF EXISTS sw_rewrite_owed; PRAGMA wal_checkpoint(TRUNCATE)');
}
