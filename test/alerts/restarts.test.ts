import { describe, expect, test } from 'vitest';
import { Outbox } from '../../src/alerts/store/outbox.js';
import { channelsFrom } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { WEEK_MS } from '../../src/base/time-spans.js';
import { analyzeEvents } from '../support/corpus.js';
import { CHANNEL, OTHER_CHANNEL } from '../support/slack-stand-in.js';
import { CURED, ON_CLUSTER, scenario, SKEWED, textOf } from './scenario.js';

const WRONG = { SLACK_CHANNEL: 'C0NOWHERE' };

async function setUp(sections = {}) {
  const world = await scenario(sections);
  const { slack, store, clock, pipeline, runOf } = world;
  /** Another process on the same history. */
  async function start(env = {}) {
    const { fallback } = await channelsFrom({ ...slack.env, ...env }, [], () => {});
    return new Pipeline(store, fallback, pipeline.config, [], clock);
  }
  async function playIn(env, recording: string, options = {}) {
    const process = await start(env);
    const events = await runOf(recording, options);
    analyzeEvents(events, process);
    return { events, error: await process.alerts.drain() };
  }
  const pending = () => store.all("SELECT channel FROM alerts WHERE status = 'pending'");
  return { ...world, start, playIn, pending };
}

describe('once a wrong channel is corrected', () => {
  test.each([false, true])(
    'the alert goes to the right channel, once (log read again: %s)',
    async (isReadAgain) => {
      const { slack, store, pipeline, playIn, ingest } = await setUp();
      const { events, error } = await playIn(WRONG, SKEWED);
      expect(error.message).toContain('channel_not_found');
      if (isReadAgain) ingest(events);
      expect(await pipeline.alerts.drain()).toBeUndefined();
      expect(slack.messages.map((message) => message.channel)).toEqual([CHANNEL]);
      expect(store.all('SELECT channel, status, reason FROM alerts ORDER BY channel')).toEqual([
        { channel: CHANNEL, status: 'sent', reason: null },
        { channel: 'C0NOWHERE', status: 'held', reason: 'readdressed' },
      ]);
    },
  );

  test('the right channel gets the repeats and the resolution too', async () => {
    const { slack, pipeline, playIn, pending } = await setUp();
    for (const recording of [SKEWED, SKEWED, CURED]) await playIn(WRONG, recording);
    await pipeline.alerts.drain();
    const [report, ...replies] = slack.messages;
    expect(textOf(report)).toContain('Resolved');
    expect(replies).toMatchObject([{ thread_ts: report.ts, text: 'row-skew is resolved in orders' }]);
    expect(pending()).toEqual([]);
  });

  test('the alert follows the routes of the new config', async () => {
    const { slack, pipeline, playIn } = await setUp({ routes: [{ channel: OTHER_CHANNEL }] });
    await playIn(WRONG, SKEWED);
    await pipeline.alerts.drain();
    expect(slack.messages.map((message) => message.channel)).toEqual([OTHER_CHANNEL]);
  });

  test('a digest that the wrong channel refused goes to the right channel', async () => {
    const { slack, clock, pipeline, start, playIn } = await setUp();
    await playIn(WRONG, SKEWED, { settings: ON_CLUSTER });
    await clock.sleep(WEEK_MS);
    await (await start(WRONG)).alerts.drain();
    await pipeline.alerts.drain();
    expect(slack.messages).toMatchObject([{ channel: CHANNEL, text: expect.stringContaining('Weekly') }]);
  });
});

describe('an alert for a channel that this process does not know', () => {
  test('stays pending in a process without a token', async () => {
    const { start, playIn, pending } = await setUp();
    await playIn(WRONG, SKEWED);
    await (await start({ SLACK_BOT_TOKEN: '' })).alerts.drain();
    expect(pending()).toEqual([{ channel: 'C0NOWHERE' }]);
  });

  test('is left to the process that has just queued it, but not for ever', async () => {
    const { slack, clock, pipeline, start, runOf } = await setUp();
    analyzeEvents(await runOf(SKEWED), await start({ SLACK_CHANNEL: OTHER_CHANNEL }));
    await pipeline.alerts.drain();
    expect(slack.calls).toEqual([]);
    await clock.sleep(WEEK_MS);
    await pipeline.alerts.drain();
    expect(slack.messages.map((message) => message.channel)).toEqual([CHANNEL]);
  });
});

describe('a new process', () => {
  test('ends a long back-off, and tries the alert at once', async () => {
    const { slack, store, clock, pipeline, runOf, ingest } = await setUp();
    ingest(await runOf(SKEWED));
    store.run('UPDATE sw_alerts SET failures = 9');
    slack.faults.push({ error: 'service_unavailable' });
    expect((await pipeline.alerts.drain()).message).toContain('service_unavailable');
    const startedAt = clock.now();
    expect(await pipeline.alerts.drain()).toBeUndefined();
    expect([slack.messages.length, clock.now() - startedAt]).toEqual([1, 1000]);
  });

  test('obeys the Retry-After that an earlier process got, for every alert, and says what is pending', async () => {
    const { slack, clock, pipeline, playIn } = await setUp();
    slack.faults.push({ status: 429, retryAfter: 120 });
    await playIn({}, SKEWED);
    const { error } = await playIn({}, SKEWED, { job: 'refunds' });
    expect(error.message).toMatch(/^2 alerts still pending, .* 120 s .* rate limit was reached/);
    expect(slack.calls).toHaveLength(1);
    await clock.sleep(120_000);
    expect(await pipeline.alerts.drain()).toBeUndefined();
    expect(slack.messages).toHaveLength(2);
  });

  test('does not post what another running process has claimed, and says so', async () => {
    const { slack, store, clock, pipeline, runOf, ingest } = await setUp();
    ingest(await runOf(SKEWED));
    const outbox = new Outbox(store, CHANNEL);
    const claim = outbox.claim(clock.now(), clock.now() + 5000);
    clock.every(1000, () => outbox.renew(claim, clock.now() + 5000));
    expect((await pipeline.alerts.drain()).message).toMatch(/^1 alert still pending.*Another process/);
    expect(slack.calls).toEqual([]);
  });

  test('names every channel that it could not reach', async () => {
    const routes = [{ match: { job: 'a' }, channel: 'C0NOWHERE' }, { webhook: 'STALE_HOOK' }];
    const { pipeline, runOf, ingest } = await setUp({ routes });
    for (const job of ['a', 'b']) ingest(await runOf(SKEWED, { job }));
    expect((await pipeline.alerts.drain()).message).toMatch(/^C0NOWHERE: .* webhook:STALE_HOOK: /);
  });
});
