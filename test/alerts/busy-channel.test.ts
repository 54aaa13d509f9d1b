import { describe, expect, test } from 'vitest';
import { Outbox } from '../../src/alerts/store/outbox.js';
import { CHANNEL } from '../support/slack-stand-in.js';
import { fakeClock } from './fake-clock.js';
import { CURED, scenario, SKEWED } from './scenario.js';

/** The post takes effect, its answer is lost, and the command gives up before it can search the channel. */
const LOST_ANSWER = [
  { status: 500, accept: true },
  { status: 429, retryAfter: 600 },
];

describe.each([
  ['oldest', true],
  ['newest', false],
])('where the %s page comes first', (_, pagesForward) => {
  async function setUp(options = {}) {
    const sections = { alerts: { remindAfterHours: 0.5 } };
    const world = await scenario(sections, fakeClock(), { pagesForward, ...options });
    const ours = () => world.slack.messages.filter(({ metadata }) => metadata);
    return { ...world, ours };
  }

  test('a post that arrived is found among thousands of messages on either side of it', async () => {
    const { slack, pipeline, play, ours } = await setUp();
    slack.chatter(5000);
    slack.faults.push(...LOST_ANSWER);
    await play(SKEWED);
    slack.chatter(5000);
    expect(await pipeline.alerts.drain()).toBeUndefined();
    expect(ours()).toHaveLength(1);
  });

  test('a reply that arrived in a thread is found too', async () => {
    const { slack, pipeline, play, ours } = await setUp();
    await play(SKEWED);
    slack.chatter(5000);
    slack.faults.push(...LOST_ANSWER);
    await play(CURED);
    slack.chatter(5000);
    expect(await pipeline.alerts.drain()).toBeUndefined();
    expect(ours().map(({ thread_ts: thread }) => thread)).toEqual([undefined, ours()[0].ts]);
  });

  test('a search that is limited to one short page at a time still reaches the end', async () => {
    const { slack, clock, pipeline, runOf, ingest, store, ours } = await setUp({ pageSize: 15 });
    ingest(await runOf(SKEWED));
    new Outbox(store, CHANNEL).claim(clock.now(), clock.now());
    slack.chatter(60);
    for (let page = 0; page < 3; page++) slack.faults.push(undefined, { status: 429, retryAfter: 2 });
    expect(await pipeline.alerts.drain()).toBeUndefined();
    expect(slack.calls.filter(({ error }) => !error).map(({ method }) => method)).toEqual([
      ...Array(4).fill('conversations.history'),
      'chat.postMessage',
    ]);
    expect(ours()).toHaveLength(1);
  });

  test('the search does not mistake an old copy of a report for the post that replaces it', async () => {
    const { slack, pipeline, runOf, ingest, ours } = await setUp({ pageSize: 1 });
    ingest(await runOf(SKEWED));
    await pipeline.alerts.drain();
    const closed = { error: 'edit_window_closed' };
    slack.faults.push(closed, { status: 500, accept: true }, closed);
    ingest(await runOf(SKEWED));
    await pipeline.alerts.drain();
    const { id } = pipeline.store.get('SELECT message_id AS id FROM alerts WHERE message_id IS NOT NULL');
    expect(ours().map(({ ts }) => ts)).toEqual([expect.any(String), id]);
  });

  test('a :mute: on a recent report is seen, however many messages came before it', async () => {
    const { slack, play, ours } = await setUp();
    slack.chatter(5000);
    await play(SKEWED);
    ours()[0].reactions = [{ name: 'mute', users: ['U0ADA'], count: 1 }];
    slack.chatter(1500);
    await play(SKEWED);
    expect(ours()).toHaveLength(1);
  });
});
