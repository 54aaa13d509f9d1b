import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { backUp, restore } from '../../src/history/database/backup.js';
import { storedRunOf } from '../../src/history/record/index.js';
import { Store } from '../../src/history/store.js';
import { consumerGroupOf } from '../../src/history/stream/stream-position.js';
import { scratchFolder } from '../support/scratch.js';

function inUse() {
  const folder = scratchFolder();
  const [history, backup, restored] = ['history', 'backup', 'restored'].map((name) => join(folder, name));
  const store = Store.open(history);
  onTestFinished(() => store.close());
  const add = (id: string) => storedRunOf(store, { runId: id, appId: id });
  add('committed');
  return { folder, history, backup, restored, store, add };
}

test('a backup in the middle of a write holds all that was committed, and nothing else', () => {
  const { history, backup, restored, store, add } = inUse();
  store.transaction(() => {
    add('under way');
    backUp(history, backup);
  });
  restore(backup, restored);
  expect(Store.reading(restored, (copy) => copy.all('SELECT app_id FROM applications'))).toEqual([
    { app_id: 'committed' },
  ]);
});

test('a restored history has a consumer group of its own, and keeps it', () => {
  const { history, backup, restored, store } = inUse();
  backUp(history, backup);
  restore(backup, restored);
  const groupOf = (path: string) => {
    const opened = Store.open(path);
    onTestFinished(() => opened.close());
    return consumerGroupOf(opened);
  };
  const [live, trial] = [consumerGroupOf(store), groupOf(restored)];
  expect(trial).not.toBe(live);
  expect([groupOf(history), groupOf(restored)]).toEqual([live, trial]);
});

test('neither a backup nor a restore overwrites a file', () => {
  const { history, backup } = inUse();
  backUp(history, backup);
  expect(() => backUp(history, backup)).toThrow('is not overwritten');
  expect(() => restore(backup, history)).toThrow('is not overwritten');
});

test.each([
  ['damaged', (bytes: Buffer) => bytes.fill(0xff, 3 * 4096, 6 * 4096)],
  ['cut off', (bytes: Buffer) => bytes.subarray(0, bytes.length / 2)],
  ['empty', () => ''],
])('a backup that is %s is refused, and leaves no history', (_, spoil) => {
  const { folder, history, backup, restored } = inUse();
  backUp(history, backup);
  writeFileSync(backup, spoil(readFileSync(backup)));
  expect(() => restore(backup, restored)).toThrow(/damaged|malformed/);
  expect(readdirSync(folder).filter((file) => file.startsWith('restored'))).toEqual([]);
});

test('an older history keeps its format through a backup and a restore, and opens afterwards', () => {
  const folder = scratchFolder();
  const [history, backup, restored] = ['history', 'backup', 'restored'].map((name) => join(folder, name));
  new Database(history)
    .exec(readFileSync(new URL('../../migrations/001-history.sql', import.meta.url), 'utf8'))
    .exec(`PRAGMA user_version = 1; PRAGMA application_id = ${0x53484657}`)
    .close();
  backUp(history, backup);
  restore(backup, restored);
  const formatOf = (path) =>
    Store.readingAsIs(path, (store) => store.get('PRAGMA user_version').user_version);
  expect([history, backup, restored].map(formatOf)).toEqual([1, 1, 1]);
  expect(Store.reading(restored, (store) => store.all('SELECT * FROM alert_decisions'))).toEqual([]);
});
