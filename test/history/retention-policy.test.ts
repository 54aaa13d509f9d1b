import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../src/app/config.js';
import { DAY_MS } from '../../src/base/time-spans.js';
import { policyOf, storeChoices } from '../../src/history/retention/policy.js';
import { Store } from '../../src/history/store.js';
import { fileOf } from '../listener/samples.js';
import { newCli } from '../support/cli.js';
import { logPath } from '../support/corpus.js';
import { releasedHistory } from '../support/stored-histories.js';

const GIB = 2 ** 30;
const NONE = Infinity;
const NOTHING = { tasks: 0, queries: 0, runs: 0 };

async function retentionAfter(path: string, configs: string[]) {
  const store = Store.open(path);
  onTestFinished(() => store.close());
  for (const config of configs) await storeChoices(store, (await loadConfig(fileOf(config))).retention);
  const { taskDays, runDays, maxSize } = policyOf(store).retention;
  return [taskDays, runDays, maxSize];
}

test.each([
  [[], [14, 400, 10 * GIB]],
  [['retention: { maxSize: 1g }'], [14, 400, GIB]],
  [['retention: { taskDays: 90 }'], [90, 400, NONE]],
  [['retention: { taskDays: 500 }'], [500, 500, NONE]],
  [['retention: { runDays: unlimited }'], [14, NONE, NONE]],
  [
    ['retention: { taskDays: 90 }', 'service: { port: 1 }', 'retention: {}'],
    [90, 400, NONE],
  ],
  [
    ['retention: { taskDays: 90 }', 'retention: { maxSize: 20g }'],
    [90, 400, 20 * GIB],
  ],
  [
    ['retention: { taskDays: 90 }', 'retention: { taskDays: 7 }'],
    [7, 400, NONE],
  ],
  [
    ['retention: { taskDays: 90 }', 'retention: { taskDays: default }'],
    [14, 400, 10 * GIB],
  ],
])('a new history that is given the configs %j has the limits %j', async (configs, limits) => {
  expect(await retentionAfter(':memory:', configs)).toEqual(limits);
});

test.each([
  [[], [NONE, NONE, NONE]],
  [['service: { port: 1 }'], [NONE, NONE, NONE]],
  [['retention: { taskDays: 90 }'], [90, NONE, NONE]],
  [['retention: { taskDays: default, runDays: default, maxSize: default }'], [14, 400, 10 * GIB]],
])('an upgraded history that is given the configs %j has the limits %j', async (configs, limits) => {
  expect(await retentionAfter(releasedHistory(Date.now()), configs)).toEqual(limits);
});

test.each([
  ['taskDays: forever', 'retention.taskDays: must be a number of days, "unlimited" or "default"'],
  ['runDays: 0', 'retention.runDays'],
  ['maxSize: 10', 'retention.maxSize: must be 1m or more'],
  ['maxSize: lots', 'retention.maxSize: must be a size'],
])('%j is refused by name', async (text, message) => {
  await expect(loadConfig(fileOf(`retention: { ${text} }`))).rejects.toThrow(message);
});

test('a restored history is pruned by its owner’s days, with no config in sight', async () => {
  const cli = newCli();
  const ageBy = (days: number) =>
    new Database(join(cli.folder, 'restored.db'))
      .exec(`UPDATE sw_task_detail SET stored_at = stored_at - ${days * DAY_MS}`)
      .close();
  await cli.json(['analyze', logPath('lab-coalesce'), '--config', fileOf('retention: { taskDays: 90 }')]);
  await cli.json(['backup', 'backup.db']);
  await cli.json(['restore', 'backup.db', '--db', 'restored.db']);

  ageBy(89);
  expect(await cli.json(['prune', '--db', 'restored.db'])).toMatchObject({
    pruned: NOTHING,
    retention: { taskDays: 90, runDays: 400, maxSize: null },
  });
  ageBy(2);
  expect((await cli.json(['prune', '--db', 'restored.db'])).pruned.tasks).toBeGreaterThan(0);
});

test('prune deletes nothing of an old history until it has a policy and believes the clock, and says why', async () => {
  const cli = newCli({ SHUFFLEWATCH_DB: releasedHistory(Date.now() - 100.5 * DAY_MS) });
  const prune = async (...flags: string[]) => {
    const { stdout, stderr } = await cli.run(['prune', '--json', ...flags]);
    return { ...JSON.parse(stdout).pruned, stderr };
  };
  expect(await prune('--trust-clock')).toEqual({
    ...NOTHING,
    stderr: expect.stringContaining('has no stored value for retention.taskDays'),
  });
  expect(await prune('--config', fileOf('retention: { taskDays: 90 }'))).toEqual({
    ...NOTHING,
    stderr: expect.stringContaining('not used for 100 days'),
  });
  expect((await prune('--trust-clock')).tasks).toBeGreaterThan(0);
});
