import { TERMINAL } from '../../../alerts/delivery/channel.js';
import { sendTestAlert } from '../../../alerts/delivery/test-alert.js';
import { Router } from '../../../alerts/policy/router.js';
import { channelsFrom } from '../../../app/channels.js';
import { loadConfig } from '../../../app/config.js';
import { listOf } from '../../../base/format.js';
import { UserError } from '../../../base/user-error.js';
import { command, type CommonOptions } from '../../options/common.js';
import { fail, log, print, printJson } from '../../output.js';

export const testAlertCommand = command(
  'test-alert',
  'Send a test message to SLACK_CHANNEL and to the channel of every route',
  'test-alert --config shufflewatch.yaml',
)
  .argument('[channel]', 'send only to this channel, or to webhook:VARIABLE')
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
        `No alert goes to that channel. Alerts go to ${listOf(
          all.map(({ name }) => name),
          Infinity,
        )}.`,
      );

    const channels = await Promise.all(chosen.map(sendTestAlert));
    if (options.json) printJson({ channels });
    for (const { channel, error, warning } of channels) {
      if (error !== null) fail(`${channel}: ${error}`);
      else if (!options.json) print(`Sent a test alert to ${channel}.`);
      if (warning !== null) log(`shufflewatch: ${channel}: ${warning}`);
    }
  });
