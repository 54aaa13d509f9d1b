import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { decompress } from 'zstd-napi';
import { scratchFolder } from './scratch.js';

export const FIXTURE_FOLDER = new URL('../fixtures/history/', import.meta.url);

export function copyOfFixture(fixture: string, folder = scratchFolder()) {
  const path = join(folder, 'shufflewatch.db');
  writeFileSync(path, decompress(readFileSync(new URL(fixture, FIXTURE_FOLDER))));
  return path;
}

/** A history of format 8, which has no policy, with all its rows stored at one time and then changed by `sql`. */
export function releasedHistory(storedAt: number, sql = '') {
  const path = copyOfFixture('format-8.db.zstd');
  new Database(path)
    .exec(
      `PRAGMA journal_mode = WAL; UPDATE sw_arrivals SET heard_at = ${storedAt};
       UPDATE sw_task_detail SET stored_at = ${storedAt}; UPDATE sw_quarantine SET quarantined_at = ${storedAt}; ${sql}`,
    )
    .close();
  return path;
}
