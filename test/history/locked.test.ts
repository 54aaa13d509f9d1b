/** Each of a service's writers, while another connection holds the write lock. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { terminalChannel } from '../../src/app/channels.js';
import { judgeOutdatedRuns } from '../../src/app/outdated-runs.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { textLog } from '../../src/app/service-log.js';
import { prune } from '../../src/app/watch/pruning.js';
import { closeSilentRuns } from '../../src/app/watch/silent-runs.js';
import { LockWaiter } from '../../src/history/database/lock-waiter.js';
import { storeChoices } from '../../src/history/retention/policy.js';
import { Store } from '../../src/history/store.js';
import { ShippingProgress } from '../../src/history/stream/log-progress.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';
import { scratchFolder } from '../support/scratch.js';
import { releasedHistory } from '../support/stored-histories.js';

const log = textLog(() => {});
const { signal } = new AbortController();

function lockOn(path: string) {
  const other = new Database(path);
  onTestFinished(() => void other.close());
  return { take: () => void other.exec('BEGIN IMMEDIATE'), free: () => void other.exec('ROLLBACK') };
}

async function service(onPost = () => {}) {
  const path = join(scratchFolder(), 'history.db');
  const store = await Store.openWaiting(path, new LockWaiter(signal, log));
  onTestFinished(() => store.close());
  return { store, pipeline: new Pipeline(store, terminalChannel(onPost)), lock: lockOn(path) };
}

/** The lock is held in this thread, so a write that blocked the thread would never see it freed. */
async function expectToWait(writing: Promise<unknown>, lock) {
  expect(await Promise.race([writing, sleep(100, 'waiting')])).toBe('waiting');
  lock.free();
  await writing;
}

test.each([
  ['pruning', ({ store }) => prune(store, { log, signal })],
  ['storing the policy', ({ store }) => storeChoices(store, { taskDays: 1 })],
  ['judging runs again', ({ pipeline }) => judgeOutdatedRuns(pipeline.store, () => {})],
  [
    'closing silent runs',
    ({ pipeline }) => closeSilentRuns(pipeline, { topic: 't', partition: 0 }, { caughtUpAt: 0 }, log),
  ],
  ['delivering', ({ pipeline }) => pipeline.alerts.drain()],
  ['noting a shipment', ({ store }) => new ShippingProgress(store, 't').noteCaughtUpWith('logs')],
])('%s waits for the lock without blocking the process', async (_, write) => {
  const running = await service();
  running.lock.take();
  await expectToWait(write(running), running.lock);
});

test('an upgrade waits for the lock', async () => {
  const path = releasedHistory(Date.now());
  const lock = lockOn(path);
  lock.take();
  await expectToWait(
    Store.openWaiting(path, new LockWaiter(signal, log)).then((store) => store.close()),
    lock,
  );
  expect(Store.needsUpgrade(path)).toBe(false);
});

test('a report that is posted as the lock is taken is not posted again, where the channel cannot be searched', async () => {
  const posted = vi.fn(() => lock.take());
  const { store, pipeline, lock } = await service(posted);
  analyzeEvents(await eventsOf('row-giant-string'), pipeline);
  await expectToWait(pipeline.alerts.drain(), lock);
  expect(posted).toHaveBeenCalledOnce();
  expect(store.all('SELECT status FROM alerts')).toEqual([{ status: 'sent' }]);
});
