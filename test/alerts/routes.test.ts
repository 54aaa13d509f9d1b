import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { ALERT_CONFIG } from '../../src/alerts/config.js';
import { SYSTEM_CLOCK } from '../../src/base/clock.js';
import { editing } from '../support/changes.js';
import { CHANNEL, OTHER_CHANNEL, WEBHOOK_CHANNEL } from '../support/slack-stand-in.js';
import { scenario, SKEWED, textOf, TINY_TASKS } from './scenario.js';

const CONFIG = z.strictObject(ALERT_CONFIG);

describe('routes', () => {
  test.each([
    [{ job: 'ord*' }, OTHER_CHANNEL],
    [{ job: 'ord' }, CHANNEL],
    [{ user: 'ada' }, OTHER_CHANNEL],
    [{ user: 'bob' }, CHANNEL],
    [{ owner: 'pay*' }, OTHER_CHANNEL],
    [{ owner: 'ada' }, CHANNEL],
    [{ queue: 'etl' }, OTHER_CHANNEL],
    [{ queue: 'adhoc' }, CHANNEL],
    [{ rule: 'row-skew' }, OTHER_CHANNEL],
    [{ rule: 'row-skew', user: 'bob' }, CHANNEL],
    [{ severity: 'warning' }, OTHER_CHANNEL],
    [{ severity: 'critical' }, CHANNEL],
    [{ minCoreMinutes: 0.0001 }, OTHER_CHANNEL],
    [{ minCoreMinutes: 60 }, CHANNEL],
  ])('with a route that matches %j, the report goes to %s', async (match, channel) => {
    const { slack, play } = await scenario({ routes: [{ match, channel: OTHER_CHANNEL }] });
    const settings = { 'spark.yarn.queue': 'etl', 'spark.shufflewatch.owner': 'payments' };
    await play(SKEWED, { user: 'ada', settings });
    expect(slack.messages.map((message) => message.channel)).toEqual([channel]);
  });

  test('the first route that matches chooses whom to mention', async () => {
    const { slack, play } = await scenario({
      routes: [{ mention: ['U0ADA', 'S0DATA'] }, { mention: ['here'] }],
    });
    await play(SKEWED);
    expect(textOf(slack.messages[0])).toMatch(/"user_id":"U0ADA".*"usergroup_id":"S0DATA"/);
    expect(textOf(slack.messages[0])).not.toContain('broadcast"');
  });

  test("a query's text reaches Slack only through a route that asks for it, and as text", async () => {
    const { slack, play } = await scenario({ routes: [{ match: { job: 'open' }, includeData: true }] });
    const changes = [editing('queryStart', (event) => (event.description = "WHERE name = '<!channel> ```'"))];
    await play(SKEWED, { job: 'closed', changes });
    await play(SKEWED, { job: 'open', changes });
    expect(JSON.stringify(slack.messages[0])).not.toContain('WHERE name');
    expect(textOf(slack.messages[1])).toContain(`{"type":"text","text":"WHERE name = '<!channel> \`\`\`'"}`);
  });

  test('a channel that refuses its report delays no other channel', async () => {
    const routes = [{ match: { job: 'lost' }, channel: 'C0NOWHERE' }];
    const { slack, pipeline, runOf, ingest } = await scenario({ routes }, SYSTEM_CLOCK);
    const stop = new AbortController();
    const errors = [];
    const running = pipeline.alerts.run(stop.signal, (error) => errors.push(error.message));
    ingest(await runOf(SKEWED, { job: 'lost' }));
    await vi.waitFor(() => expect(errors).toHaveLength(1), 30_000);
    ingest(await runOf(SKEWED));
    await vi.waitFor(() => expect(slack.messages).toHaveLength(1), 30_000);
    stop.abort();
    await running;
    expect(errors).toEqual([expect.stringMatching(/^C0NOWHERE: .*channel_not_found/)]);
  });
});

describe('links', () => {
  test("without a config the report names the rule's page", async () => {
    const { slack, play } = await scenario();
    await play(SKEWED);
    expect(textOf(slack.messages[0])).toContain('docs/rules/row-skew.md');
    expect(textOf(slack.messages[0])).not.toContain('"url"');
  });

  test('with a config it links to the page, the full report and the History Server', async () => {
    const links = {
      rules: 'https://git.example/rules/',
      report: 'https://sw.example/',
      historyServer: 'http://spark.example:18080',
    };
    const { slack, play } = await scenario({ alerts: { links } });
    await play(SKEWED);
    expect(textOf(slack.messages[0]).match(/(?<="url":")[^"]+/g)).toEqual([
      'https://git.example/rules/row-skew.md',
      expect.stringMatching(/^https:\/\/sw.example\/runs\/[0-9a-f]{16}$/),
      'http://spark.example:18080/history/app-1/jobs/',
    ]);
  });
});

describe('webhooks', () => {
  test('a report is posted once, and its repeats are not', async () => {
    const { slack, play } = await scenario({ routes: [{ webhook: 'HOOK' }] });
    slack.faults.push({ status: 429, retryAfter: 3 });
    await play(TINY_TASKS);
    await play(TINY_TASKS);
    expect(slack.messages.map((message) => message.channel)).toEqual([WEBHOOK_CHANNEL]);
    expect(slack.calls.map(({ at }) => at - slack.calls[0].at)).toEqual([0, 3000]);
  });

  test('the error for a revoked webhook names its variable, the report is kept, and the URL is stored nowhere', async () => {
    const { store, play } = await scenario({ routes: [{ webhook: 'STALE_HOOK' }] });
    const { error } = await play(TINY_TASKS);
    expect(error.message).toContain('HTTP 404, no_service. Check the URL in STALE_HOOK');
    expect(store.all('SELECT channel, status FROM alerts')).toEqual([
      { channel: 'webhook:STALE_HOOK', status: 'pending' },
    ]);
    expect(store.database.serialize().includes('stand-in-secret')).toBe(false);
  });
});

describe('the config', () => {
  test('accepts every example in the manual', () => {
    const manual = readFileSync(new URL('../../docs/alerts.md', import.meta.url), 'utf8');
    const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => CONFIG.parse(parse(text)));
    expect(examples).not.toEqual([]);
  });

  test.each([
    [{ webhook: 'https://hooks.example/services/secret' }, 'name of an environment variable'],
    [{ mention: ['@ada'] }, "user's or group's id"],
    [{ channel: 'C0A', webhook: 'HOOK' }, 'not both'],
  ])('refuses the route %j', (route, message) => {
    expect(CONFIG.safeParse({ routes: [route] }).error.issues[0].message).toContain(message);
  });
});
