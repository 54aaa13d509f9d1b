import { describe, expect, test } from 'vitest';
import { HOUR_MS, WEEK_MS } from '../../src/base/time-spans.js';
import { CURED, scenario, SKEWED, textOf, TINY_TASKS } from './scenario.js';

const words = (text: string) => text.trim().split(/\s+/);

/** The errors that Slack documents for chat.postMessage, grouped by what should happen to the alert. */
const TEMPORARY = words(`
  ratelimited rate_limited service_unavailable request_timeout team_added_to_org org_login_required
  fatal_error internal_error`);
const NEED_A_FIX = words(`
  not_authed invalid_auth token_expired token_revoked account_inactive not_allowed_token_type missing_scope
  two_factor_setup_required team_access_not_granted enterprise_is_restricted metadata_must_be_sent_from_app
  channel_not_found team_not_found not_in_channel no_permission access_denied is_archived accesslimited
  messages_tab_disabled restricted_action restricted_action_read_only_channel ekm_access_denied
  restricted_action_thread_only_channel message_limit_exceeded deprecated_endpoint method_deprecated`);
const FINAL = words(`
  invalid_blocks invalid_blocks_format invalid_metadata_format invalid_metadata_schema metadata_too_large
  msg_blocks_too_long msg_too_long no_text too_many_attachments too_many_contact_cards invalid_arguments
  attachment_payload_limit_exceeded invalid_arg_name invalid_array_arg invalid_charset invalid_form_data
  invalid_post_type missing_post_type slack_connect_file_link_sharing_blocked`);

async function setUp(sections = {}) {
  const world = await scenario(sections);
  const alerts = () => world.store.all('SELECT status, reason FROM alerts');
  /** Runs a command every hour, until nothing is pending. */
  async function keepTrying(hours: number) {
    for (let hour = 0; hour < hours && alerts().some(({ status }) => status === 'pending'); hour++) {
      await world.pipeline.alerts.drain();
      await world.clock.sleep(HOUR_MS);
    }
  }
  return { ...world, alerts, keepTrying };
}

describe('a post that Slack refuses', () => {
  test.each([
    ['is soon sent', TEMPORARY, 'sent'],
    ['waits, with advice', NEED_A_FIX, 'pending'],
    ['fails at once', FINAL, 'failed'],
  ])('%s, for each error of its kind', async (_, errors, status) => {
    const { slack, store, play } = await setUp();
    for (const error of errors) {
      store.run('DELETE FROM sw_alerts');
      slack.faults.push({ error });
      await play(TINY_TASKS, { job: error });
      const advice = status === 'pending' ? ' \\w' : '$';
      const reason = status === 'sent' ? null : expect.stringMatching(`: ${error}\\.${advice}`);
      expect(store.all('SELECT job, status, reason FROM alerts')).toEqual([{ job: error, status, reason }]);
    }
  });

  test('for a reason that nobody has documented fails after ten tries, and delays no other post', async () => {
    const { slack, runOf, ingest, play, alerts, keepTrying } = await setUp();
    slack.refusedTexts.set('orders', 'a_new_rule');
    ingest(await runOf(SKEWED));
    await play(SKEWED, { job: 'refunds' });
    expect(slack.messages).toHaveLength(1);
    await keepTrying(10);
    const reason = 'Slack refused the report: a_new_rule. Gave up after 10 tries.';
    expect(alerts()).toContainEqual({ status: 'failed', reason });
  });

  test('with one unknown error at the end of an outage is still sent', async () => {
    const { slack, play, alerts, keepTrying } = await setUp();
    slack.faults.push(...Array(15).fill({ error: 'service_unavailable' }), { error: 'a_new_rule' });
    await play(SKEWED);
    await keepTrying(20);
    expect(alerts()).toEqual([{ status: 'sent', reason: null }]);
  });

  test.each(['is_archived', 'fatal_error'])(
    'with %s for a week fails, and the next run gets a new report',
    async (error) => {
      const { slack, clock, play, alerts, keepTrying } = await setUp();
      slack.refusedTexts.set('orders', error);
      const start = clock.now();
      await play(SKEWED);
      await keepTrying(1000);
      expect(alerts()).toEqual([{ status: 'failed', reason: expect.stringMatching(`${error}.*Gave up`) }]);
      expect(clock.now() - start).toBeGreaterThan(WEEK_MS);
      slack.refusedTexts.clear();
      await play(SKEWED);
      expect(slack.messages).toHaveLength(1);
    },
  );

  test('is kept through a jump of the clock', async () => {
    const { slack, clock, play, alerts, keepTrying } = await setUp();
    slack.refusedTexts.set('orders', 'is_archived');
    await play(SKEWED);
    await clock.sleep(100 * WEEK_MS);
    await keepTrying(3);
    expect(alerts()).toMatchObject([{ status: 'pending' }]);
  });
});

test.each([
  'restricted_action_thread_locked',
  'restricted_action_non_threadable_channel',
  'cannot_reply_to_message',
  'a_new_rule',
])('a reply that its thread refuses with %s goes to the channel, once', async (error) => {
  const { slack, play, alerts } = await setUp();
  await play(SKEWED);
  slack.closedThreads.set(slack.messages[0].ts, error);
  expect((await play(CURED)).error).toBeUndefined();
  expect(slack.messages.slice(1).map(({ text, thread_ts: thread }) => [text, thread])).toEqual([
    ['row-skew is resolved in orders', undefined],
  ]);
  expect(alerts().map(({ status }) => status)).toEqual(['sent', 'sent']);
});

test.each([
  ...words('message_not_found cant_update_message edit_window_closed block_mismatch is_inactive').map(
    (error) => [error, 2],
  ),
  ...words('update_failed external_channel_migrating').map((error) => [error, 1]),
])('an update that is refused with %s reaches the channel, in message %i', async (error, messages) => {
  const { slack, play } = await setUp();
  await play(SKEWED);
  slack.faults.push({ error });
  await play(SKEWED);
  expect(slack.messages).toHaveLength(messages);
  expect(textOf(slack.messages.at(-1))).toContain('Seen again');
});

test.each(words('no_permission channel_is_limited_access restricted_action invalid_cursor a_new_rule'))(
  'a search that is refused with %s does not stop the report',
  async (error) => {
    const { slack, play } = await setUp();
    slack.faults.push({ status: 500 }, { error });
    await play(SKEWED);
    expect(slack.calls.map(({ method }) => method)).toEqual([
      'chat.postMessage',
      'conversations.history',
      'chat.postMessage',
    ]);
  },
);

test('a gateway that lets only posts through does not stop the report', async () => {
  const { slack, play } = await setUp();
  slack.faults.push({ status: 500 }, { status: 403 });
  await play(SKEWED);
  expect(slack.messages).toHaveLength(1);
});

describe('a webhook', () => {
  const routes = [{ webhook: 'HOOK' }];

  test.each([
    [400, 'invalid_payload', 'failed'],
    [400, 'too_many_attachments', 'failed'],
    [413, 'Too large', 'failed'],
    [403, 'action_prohibited', 'pending'],
    [410, 'channel_is_archived', 'pending'],
    [500, 'rollup_error', 'sent'],
  ])('that answers %i %s once leaves the alert %s', async (status, error, outcome) => {
    const { slack, play, alerts } = await setUp({ routes });
    slack.faults.push({ status, error });
    await play(SKEWED);
    const reason = outcome === 'sent' ? null : expect.stringContaining(`HTTP ${status}`);
    expect(alerts()).toEqual([{ status: outcome, reason }]);
  });

  test('that accepts a post without saying "ok" gets at most ten copies', async () => {
    const { slack, play, alerts, keepTrying } = await setUp({ routes });
    slack.faults.push(...Array(50).fill({ accept: true, status: 200, error: '{}' }));
    await play(SKEWED);
    await keepTrying(50);
    expect(alerts()).toEqual([
      { status: 'failed', reason: expect.stringContaining('Check the URL in HOOK') },
    ]);
    expect(slack.messages).toHaveLength(10);
  });
});
