import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Outbox } from '../../src/alerts/store/outbox.js';
import { DEFAULT_CONFIG } from '../../src/app/config.js';
import { dryRun } from '../../src/app/dry-run.js';
import { HOUR_MS } from '../../src/base/time-spans.js';
import { newCli } from '../support/cli.js';
import { analyzeEvents } from '../support/corpus.js';
import { CHANNEL } from '../support/slack-stand-in.js';
import { scenario, SKEWED } from './scenario.js';

test('a dry run shows a repeat as an update of the posted report, even while Slack has asked us to wait', async () => {
  const { slack, store, play, runOf } = await scenario();
  await play(SKEWED);
  new Outbox(store, CHANNEL).pause(Date.now() + HOUR_MS);
  const db = join(newCli().folder, 'history.db');
  store.run('VACUUM INTO ?', db);
  const [shown, logged] = [[], []];
  const show = ({ kind }, channel, isUpdate) => kind === 'report' && shown.push({ channel, isUpdate });
  const events = await runOf(SKEWED);
  await dryRun(
    { db, config: DEFAULT_CONFIG, env: slack.env, show, log: (line) => logged.push(line) },
    async (pipeline) => analyzeEvents(events, pipeline),
  );
  expect(shown).toEqual([{ channel: CHANNEL, isUpdate: true }]);
  expect(logged[0]).toBe(`Held back from ${CHANNEL}: 1 problem (already reported for an earlier run).`);
});
