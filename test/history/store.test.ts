import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Store } from '../../src/history/store.js';
import { runUserQuery } from '../../src/views/sql.js';
import { scratchFolder } from '../support/scratch.js';

function newHistory() {
  const path = join(scratchFolder(), 'nested', 'history.db');
  Store.open(path).close();
  return path;
}

test('a new history is in WAL mode, and every public view names its run', () => {
  const store = Store.open(newHistory());
  expect(store.database.pragma('journal_mode', { simple: true })).toBe('wal');
  for (const view of ['applications', 'queries', 'plan_versions', 'stages', 'tasks', 'findings', 'alerts']) {
    expect(runUserQuery(store, `SELECT * FROM ${view}`).columns.slice(0, 2)).toEqual(['run_id', 'app_id']);
  }
  store.close();
});

test.each([
  ['newer than the program', (database) => database.pragma('user_version = 999'), /format 999.*Upgrade/],
  ['of another program', (database) => database.pragma('application_id = 7'), /another program's/],
])('a database %s is refused and left untouched', (_, alter, message) => {
  const path = newHistory();
  const database = new Database(path);
  alter(database);
  database.close();
  const before = readFileSync(path);
  expect(() => Store.open(path)).toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a file that is no database is refused and left untouched', () => {
  const path = join(scratchFolder(), 'notes.txt');
  writeFileSync(path, 'precious notes '.repeat(100));
  expect(() => Store.open(path)).toThrow(/notes\.txt: file is not a database/);
  expect(readFileSync(path, 'utf8')).toBe('precious notes '.repeat(100));
});

test.each([
  'DELETE FROM sw_runs',
  'DELETE FROM sw_runs RETURNING run',
  'DROP VIEW tasks',
  'PRAGMA user_version = 0',
  "ATTACH 'other.db' AS other",
  "VACUUM INTO 'copy.db'",
  'SELECT 1; DELETE FROM sw_runs',
])("a user's query cannot %s", (sql) => {
  expect(() => Store.reading(newHistory(), (store) => runUserQuery(store, sql))).toThrow(/The query failed/);
});

test('an integer that a double cannot hold comes back as text', () => {
  const rows = Store.reading(newHistory(), (store) => [
    ...runUserQuery(store, 'SELECT 9007199254740993, 7, 0.5, NULL').rows,
  ]);
  expect(rows).toEqual([['9007199254740993', 7, 0.5, null]]);
});
