/** An outbox that the release with history format 8 wrote. test/fixtures/history/README.md says what it holds. */
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/history/store.js';
import { CHANNEL } from '../support/slack-stand-in.js';
import { copyOfFixture } from '../support/stored-histories.js';
import { fakeClock } from './fake-clock.js';
import { CURED, scenario, SKEWED, textOf } from './scenario.js';

async function upgraded() {
  const store = Store.open(copyOfFixture('outbox/format-8.db.zstd'));
  onTestFinished(() => store.close());
  const world = await scenario({}, fakeClock(Date.parse('2027-01-12T08:00:00Z')), {}, store);
  const posted = store.all('SELECT job, message_id AS ts FROM alerts WHERE message_id IS NOT NULL');
  const reports = Object.fromEntries(posted.map(({ job, ts }) => [job, { channel: CHANNEL, ts }]));
  world.slack.messages.push(...Object.values(reports));
  const newMessages = () => world.slack.messages.slice(posted.length);
  return { ...world, reports, newMessages };
}

test('pending messages of every kind are delivered in the words that were stored, and in their threads', async () => {
  const { store, pipeline, reports, newMessages } = await upgraded();
  expect(await pipeline.alerts.drain()).toBeUndefined();
  expect(
    Object.fromEntries(newMessages().map(({ text, thread_ts: thread }) => [text.split(':')[0], thread])),
  ).toEqual({
    'Still there': reports.refunds.ts,
    'row-skew is resolved in returns': reports.returns.ts,
    'Weekly digest': undefined,
    invoices: undefined,
  });
  expect(textOf(reports.refunds)).toMatch(/giant rows.*Seen again in 1 later run,.*Fix: /);
  expect(textOf(reports.returns)).toContain('Resolved: the run of 2027-01-11 14:00 UTC is clean.');
  expect(store.all("SELECT * FROM alerts WHERE status IN ('pending', 'failed')")).toEqual([]);
});

test('later runs count their repeats on a stored report, remind its thread and resolve it', async () => {
  const { pipeline, play, reports, newMessages } = await upgraded();
  await pipeline.alerts.drain();
  const delivered = newMessages().length;
  await play(SKEWED);
  expect(textOf(reports.orders)).toMatch(/giant rows.*Seen again in 2 later runs/);
  await play(CURED);
  expect(textOf(reports.orders)).toMatch(/giant rows.*Resolved/);
  expect(newMessages().slice(delivered)).toMatchObject([
    { thread_ts: reports.orders.ts, text: expect.stringContaining('Still happening') },
    { thread_ts: reports.orders.ts, text: 'row-skew is resolved in orders' },
  ]);
});

test('a silence stops a stored message that is still pending', async () => {
  const { store, pipeline, silence } = await upgraded();
  silence({ job: 'invoices' });
  await pipeline.alerts.drain();
  expect(store.all("SELECT status, reason FROM alerts WHERE job = 'invoices'")).toEqual([
    { status: 'held', reason: 'silenced' },
  ]);
});

test("a stored report keeps its count of repeats when the report's own run is decided on again", async () => {
  const { store, pipeline, reports } = await upgraded();
  pipeline.alerts.decide({ store, run: 1 }, { judged: true, backfill: true });
  await pipeline.alerts.drain();
  expect(textOf(reports.orders)).toContain('Seen again in 1 later run,');
});
