import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { Silences } from '../../src/alerts/store/silences.js';
import { CURED, scenario, SKEWED, TINY_TASKS } from './scenario.js';

describe('a silence', () => {
  test.each([
    [{ job: 'ord*' }, ['silenced', 'silenced', null]],
    [{ rule: 'row-skew' }, ['silenced', null, 'silenced']],
    [{ job: 'orders', rule: 'row-skew' }, ['silenced', null, null]],
  ])('of %j mutes only the problems that match every field', async (matcher, expected) => {
    const { play, reasons, silence } = await scenario();
    silence(matcher);
    await play(SKEWED);
    await play(TINY_TASKS);
    await play(SKEWED, { job: 'refunds' });
    expect(reasons()).toEqual(expected);
  });

  test('of a fingerprint mutes that problem, its resolution included', async () => {
    const { slack, store, play, reasons, silence } = await scenario();
    await play(SKEWED);
    silence(store.get('SELECT fingerprint FROM findings'));
    await play(SKEWED);
    await play(CURED);
    expect(reasons()).toEqual([null, 'silenced']);
    expect(store.all("SELECT reason FROM alerts WHERE kind = 'resolved'")).toEqual([{ reason: 'silenced' }]);
    expect(slack.messages).toHaveLength(1);
  });

  test('ends at its expiry', async () => {
    const { play, reasons, silence } = await scenario();
    silence({ job: 'orders' }, 1.5);
    for (let hour = 0; hour < 3; hour++) await play(SKEWED);
    expect(reasons()).toEqual(['silenced', 'silenced', null]);
  });

  test('stops a report that is still waiting', async () => {
    const { slack, store, pipeline, runOf, ingest, reasons, silence } = await scenario();
    ingest(await runOf(SKEWED));
    silence({ job: 'orders' });
    await pipeline.alerts.drain();
    expect([slack.calls, reasons()]).toEqual([[], ['silenced']]);
    expect(store.all('SELECT reason FROM alert_decisions')).toEqual([{ reason: 'silenced' }]);
  });
});

describe('a reaction to a report', () => {
  test.each([
    ['mute', 1],
    ['eyes', 2],
  ])('with :%s: leaves %i messages when a reminder is due', async (name, messages) => {
    const { slack, play } = await scenario({ alerts: { remindAfterHours: 0.5 } });
    await play(SKEWED);
    slack.messages[0].reactions = [{ name, users: ['U0ADA'], count: 1 }];
    await play(SKEWED);
    expect(slack.messages).toHaveLength(messages);
  });

  test('with :mute: becomes a silence while the service runs, and removing the reaction ends the silence', async () => {
    const { clock, slack, store, pipeline, play } = await scenario();
    await play(SKEWED);
    const reactions = [[{ name: 'mute', users: ['U0ADA'], count: 1 }], undefined];
    const seen = [];
    const stop = new AbortController();
    // Only the loop that looks once a minute gets to wake, and each time the reactions have changed.
    clock.sleep = async (ms, signal) => {
      if (ms < 60_000) return once(signal, 'abort');
      seen.push(new Silences(store).active(clock.now()).map(({ job, reason }) => `${job} ${reason}`));
      if (reactions.length === 0) stop.abort();
      slack.messages[0].reactions = reactions.shift();
    };
    await pipeline.alerts.run(stop.signal, () => {});
    expect(seen).toEqual([[], ['orders :mute: from U0ADA in C0ALERTS'], []]);
  });
});
