import { describe, expect, test } from 'vitest';
import { terminalChannel } from '../../src/app/channels.js';
import { DEFAULT_CONFIG } from '../../src/app/config.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { DAY_MS, HOUR_MS } from '../../src/base/time-spans.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { envelopesOf } from '../support/corpus.js';
import { CHANNEL } from '../support/slack-stand-in.js';
import { ON_CLUSTER, scenario, SKEWED, textOf, TINY_TASKS } from './scenario.js';

const onCluster = { settings: ON_CLUSTER };

describe('the cost floor', () => {
  test('holds back a cheap finding on a cluster, but not in a local run', async () => {
    const { play, reasons } = await scenario();
    await play(SKEWED, onCluster);
    await play(SKEWED, { job: 'trial' });
    expect(reasons()).toEqual(['below-cost-floor', null]);
  });

  test('is reached by runs whose costs add up to it within one day, but not over several days', async () => {
    const probe = await scenario();
    await probe.play(SKEWED);
    const { minutes } = probe.store.get('SELECT core_ms / 60000.0 AS minutes FROM findings');

    const { clock, play, reasons } = await scenario({ alerts: { floorCoreMinutes: 2.5 * minutes } });
    await play(SKEWED, onCluster);
    await clock.sleep(DAY_MS);
    for (let run = 0; run < 3; run++) await play(SKEWED, onCluster);
    expect(reasons()).toEqual([...Array(3).fill('below-cost-floor'), null]);
  });

  test('can be lifted by a route', async () => {
    const { play, reasons } = await scenario({ routes: [{ floorCoreMinutes: 0 }] });
    await play(SKEWED, onCluster);
    expect(reasons()).toEqual([null]);
  });

  test('does not apply to a failure, which is critical and has no estimated cost', async () => {
    const { play, store } = await scenario();
    await play('failure-out-of-memory', onCluster);
    expect(store.all("SELECT reason FROM alert_decisions WHERE rule = 'job-failure'")).toEqual([
      { reason: null },
    ]);
  });
});

test('problems below the floor are ranked by cost in one digest on Monday morning, except those that are silenced', async () => {
  const { clock, slack, store, pipeline, play, silence } = await scenario();
  await play(SKEWED, { ...onCluster, job: 'rare' });
  for (let run = 0; run < 3; run++) await play(SKEWED, { ...onCluster, job: 'frequent' });
  await play(SKEWED, { ...onCluster, job: 'known' });
  silence({ job: 'known' }, 1000);

  await clock.sleep(Date.parse('2027-01-18T08:59:00Z') - clock.now());
  await pipeline.alerts.drain();
  expect(slack.calls).toEqual([]);
  for (const wait of [60_000, 7 * DAY_MS]) {
    await clock.sleep(wait);
    await pipeline.alerts.drain();
  }
  expect(slack.messages.map((message) => message.text)).toEqual([
    'Weekly digest: 2 problems below the cost floor',
  ]);
  expect(textOf(slack.messages[0])).toMatch(/1\. frequent: row-skew in 3 runs.*2\. rare: row-skew in 1 run/);
  expect(store.all("SELECT status FROM alerts WHERE kind = 'digest'")).toEqual([{ status: 'sent' }]);
});

test('a flood goes into one digest, and reports are posted again once it is over', async () => {
  const { clock, slack, pipeline, runOf, ingest, play, reasons } = await scenario({
    alerts: { maxReportsPerHour: 2 },
  });
  for (const job of ['a', 'b', 'c', 'd', 'e']) ingest(await runOf(TINY_TASKS, { job }));
  await pipeline.alerts.drain([]);
  expect(slack.messages).toHaveLength(2);
  expect(reasons()).toEqual([null, null, 'flood', 'flood', 'flood']);

  await clock.sleep(HOUR_MS);
  await pipeline.alerts.drain([]);
  await play(TINY_TASKS, { job: 'e' });
  expect(slack.messages.slice(2).map((message) => message.text)).toEqual([
    expect.stringContaining('3 problems listed here instead'),
    expect.stringMatching(/^e: /),
  ]);
});

test('a replay under another config does not post runs that a flood or a silence held back', async () => {
  const { clock, store, pipeline, runOf, ingest, reasons, silence } = await scenario({
    alerts: { maxReportsPerHour: 1 },
  });
  silence({ job: 'c' }, 1);
  const runs = [];
  for (const job of ['a', 'b', 'c']) runs.push(await runOf(TINY_TASKS, { job }));
  for (const events of runs) ingest(events);
  await pipeline.alerts.drain();
  await clock.sleep(DAY_MS);

  const reconfigured = new Pipeline(
    store,
    terminalChannel(() => {}, CHANNEL),
    DEFAULT_CONFIG,
    [],
    clock,
  );
  for (const events of runs) reconfigured.ingest(batchesOf(envelopesOf(events), false));
  expect(reasons()).toEqual([null, 'flood', 'silenced']);
});
