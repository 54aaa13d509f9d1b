import { randomUUID } from 'node:crypto';
import { DeliveryError, TERMINAL, type Channel } from '../../../alerts/delivery/channel.js';
import { Router } from '../../../alerts/policy/router.js';
import { channelsFrom } from '../../../app/channels.js';
import { loadConfig } from '../../../app/config.js';
import type { MessageRef } from '../../../model/message.js';
import { listOf } from '../../../base/format.js';
import { UserError } from '../../../base/user-error.js';
import { command, type CommonOptions } from '../../options/common.js';
import { fail, log, print, printJson } from '../../output.js';

interface Outcome {
  readonly channel: string;
  readonly error: string | null;
  readonly warning: string | null;
}

/** Nothing else would show it: where the app may not read, alerts still go out. */
const UNREADABLE =
  'The app cannot read its own message, so :mute: will do nothing and a timeout can post a report twice. ' +
  'Invite it to the channel, and give it the channels:history and groups:history scopes.';

export const testAlertCommand = command(
  'test-alert',
  'Send a test message to SLACK_CHANNEL and to the channel of every route',
  'test-alert --config shufflewatch.yaml',
)
  .argument('[channel]', 'only to this one: a channel, or webhook:VARIABLE')
  .action(async (only: string | undefined, options: CommonOptions) => {
    const { routes } = await loadConfig(options.config);
    const { fallback, routed } = await channelsFrom(process.env, routes, () => undefined);
    const all = new Router(routes, fallback, routed).channels.filter(({ name }) => name !== TERMINAL);
    if (all.length === 0)
      throw new UserError(
        'Slack is not set up. Set SLACK_BOT_TOKEN and SLACK_CHANNEL, or give a route a webhook.',
      );
    const chosen = all.filter(({ name }) => name === (only ?? name));
    if (chosen.length === 0)
      throw new UserError(
        `No alert goes to that channel. They go to ${listOf(
          all.map(({ name }) => name),
          Infinity,
        )}.`,
      );

    const channels = await Promise.all(chosen.map(tryOut));
    if (options.json) printJson({ channels });
    for (const { channel, error, warning } of channels) {
      if (error !== null) fail(`${channel}: ${error}`);
      else if (!options.json) print(`Sent a test alert to ${channel}.`);
      if (warning !== null) log(`shufflewatch: ${channel}: ${warning}`);
    }
  });

/** Goes past the outbox: a test that failed must not turn up days later. */
async function tryOut(channel: Channel): Promise<Outcome> {
  const outcome = { channel: channel.name, error: null, warning: null };
  const key = `test-${randomUUID()}`;
  const startedAt = Date.now();
  let posted: MessageRef | undefined;
  try {
    posted = await channel.post({
      kind: 'test',
      key,
      mentions: [],
      title: 'A test alert from shufflewatch',
      lines: ['Reports on Spark jobs can reach this channel. Nothing is wrong, and there is nothing to do.'],
    });
    if (!channel.canUpdate) return outcome;
    const found = await channel.find({ key, since: startedAt, channelId: posted.channel });
    return found ? outcome : { ...outcome, warning: UNREADABLE };
  } catch (error) {
    if (!(error instanceof DeliveryError)) throw error;
    return posted
      ? { ...outcome, warning: `The test alert could not be read back. ${error.message}` }
      : { ...outcome, error: error.message };
  }
}
