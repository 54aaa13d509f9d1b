import { randomUUID } from 'node:crypto';
import { DeliveryError, TERMINAL, type Channel } from '../../alerts/channel.js';
import { Router } from '../../alerts/router.js';
import { channelsFrom } from '../../app/channels.js';
import { loadConfig } from '../../app/config.js';
import { listOf } from '../../model/format.js';
import { UserError } from '../../model/user-error.js';
import { command, type CommonOptions } from '../options.js';
import { fail, print, printJson } from '../output.js';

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

    const channels = await Promise.all(
      chosen.map(async (channel) => ({ channel: channel.name, error: await errorOfTest(channel) })),
    );
    if (options.json) printJson({ channels });
    for (const { channel, error } of channels) {
      if (error !== null) fail(`${channel}: ${error}`);
      else if (!options.json) print(`Sent a test alert to ${channel}.`);
    }
  });

/** Goes past the outbox: a test that failed must not turn up days later. */
async function errorOfTest(channel: Channel): Promise<string | null> {
  try {
    await channel.post({
      kind: 'test',
      key: `test-${randomUUID()}`,
      mentions: [],
      title: 'A test alert from shufflewatch',
      lines: ['Reports on Spark jobs can reach this channel. Nothing is wrong, and there is nothing to do.'],
    });
    return null;
  } catch (error) {
    if (error instanceof DeliveryError) return error.message;
    throw error;
  }
}
