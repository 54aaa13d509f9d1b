import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { backUp, restore } from '../../src/history/database/backup.js';
import { storedRunOf } from '../../src/history/record/index.js';
import { Store } from '../../src/history/store.js';
import { MAIN } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { releasedHistory } from '../support/stored-histories.js';

/** Only root can play two accounts. */
const IS_ROOT = process.getuid() === 0;
const [MEMBER, OUTSIDER] = [61_001, 61_002].map((id) => ({ uid: id, gid: id }));

const modeOf = (path: string) => (statSync(path).mode & 0o777).toString(8);

function setUp() {
  const before = process.umask(0);
  onTestFinished(() => void process.umask(before));
  const folder = scratchFolder();
  const [history, backup, restored] = ['history', 'backup', 'restored'].map((name) => join(folder, name));
  const open = (path = history) => {
    const store = Store.open(path);
    onTestFinished(() => store.close());
    store.transaction(() => storedRunOf(store, { runId: 'run', appId: 'app' }));
    return store;
  };
  const modes = () =>
    Object.fromEntries(readdirSync(folder).map((file) => [file, modeOf(join(folder, file))]));
  return { folder, history, backup, restored, open, modes };
}

test('a history, the files beside it, its backup and what is restored are private, whatever the umask', () => {
  const { history, backup, restored, open, modes } = setUp();
  open();
  backUp(history, backup);
  restore(backup, restored);
  open(restored);
  expect(Object.values(modes())).toEqual(Array(7).fill('600'));
});

test('a history that is created through a link is private too', () => {
  const { folder, history, open } = setUp();
  symlinkSync(history, join(folder, 'link'));
  open(join(folder, 'link'));
  expect(modeOf(history)).toBe('600');
});

test('the mode that the owner gave a history stays, and comes back from a backup that is itself private', () => {
  const { history, backup, restored, open, modes } = setUp();
  open().close();
  chmodSync(history, 0o640);
  open();
  backUp(history, backup);
  expect(restore(backup, restored)).toEqual({ lostSharing: false });
  expect(modes()).toEqual({
    history: '640',
    'history-wal': '640',
    'history-shm': '640',
    backup: '600',
    restored: '640',
  });
});

test('an older history that everyone could read has private copies', () => {
  const { backup, restored, modes } = setUp();
  backUp(releasedHistory(Date.now()), backup);
  chmodSync(backup, 0o644);
  restore(backup, restored);
  expect(modes().restored).toBe('600');
});

test.runIf(IS_ROOT)('what another account restores stays private', () => {
  const { history, backup, restored, open } = setUp();
  open().close();
  chownSync(history, OUTSIDER.uid, OUTSIDER.gid);
  chmodSync(history, 0o660);
  backUp(history, backup);
  expect([restore(backup, restored), modeOf(restored)]).toEqual([{ lostSharing: true }, '600']);
});

test.runIf(IS_ROOT)(
  'the recipe for sharing lets a member read, across a restart and a restore, and nobody else',
  (context) => {
    const { folder, history, backup, restored, open } = setUp();
    const as = (account, ...args: string[]) =>
      spawnSync(process.execPath, [MAIN, ...args], { ...account, cwd: '/' });
    const canRead = (account, db = history) =>
      as(account, 'sql', 'SELECT * FROM applications', '--db', db).status === 0;
    if (as(MEMBER, '--version').status !== 0) context.skip('Other accounts cannot run this clone.');
    const service = open();
    chmodSync(folder, 0o755);
    expect(canRead(MEMBER)).toBe(false);

    spawnSync('sh', ['-c', `chgrp ${MEMBER.gid} . history* && chmod 2750 . && chmod 640 history*`], {
      cwd: folder,
    });
    expect([canRead(MEMBER), canRead(OUTSIDER)]).toEqual([true, false]);
    expect(as(MEMBER, 'silence', '--job', '*', '--reason', 'none', '--db', history).status).toBe(2);
    service.close();
    open();
    backUp(history, backup);
    restore(backup, restored);
    open(restored);
    expect([history, restored, backup].map((db) => canRead(MEMBER, db))).toEqual([true, true, false]);
  },
);
