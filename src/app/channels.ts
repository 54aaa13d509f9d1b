import type { FetchFunction } from '@slack/web-api';
import type { Route } from '../alerts/config.js';
import { TERMINAL, type Channel } from '../alerts/delivery/channel.js';
import type { Message, MessageRef } from '../alerts/message.js';
import { UserError } from '../base/user-error.js';

/** Prints a message. In a dry run, `channel` names the channel that would have got it. */
export type Printer = (message: Message, channel?: string, isUpdate?: true) => void;

export interface Channels {
  /** Gets the alerts whose route names no channel. */
  readonly fallback: Channel;
  readonly routed: readonly Channel[];
}

/** Without a bot token, every message that is not routed to a webhook goes to `print`. */
export async function channelsFrom(
  env: NodeJS.ProcessEnv,
  routes: readonly Route[],
  print: Printer,
): Promise<Channels> {
  const variables = routes.flatMap(({ webhook }) => webhook ?? []);
  const token = env.SLACK_BOT_TOKEN?.trim();
  if (!token && variables.length === 0) return { fallback: terminalChannel(print), routed: [] };

  const { fetchFrom } = await import('../alerts/slack/http.js');
  const fetch = fetchFrom(env);
  const webhooks = await Promise.all(variables.map((variable) => webhookFrom(env, variable, fetch)));
  if (!token) return { fallback: terminalChannel(print), routed: webhooks };

  const channel = env.SLACK_CHANNEL?.trim();
  const apiUrl = env.SLACK_API_URL?.trim() || undefined;
  if (!channel)
    throw new UserError(
      'SLACK_BOT_TOKEN is set, but SLACK_CHANNEL is not. Set it to a channel id, such as C0123456789.',
    );
  // The HTTP client would quote a malformed token in its error.
  if (!/^[!-~]+$/.test(token))
    throw new UserError('SLACK_BOT_TOKEN contains spaces or other characters that are not valid in a token.');
  if (apiUrl) checkUrl('SLACK_API_URL', apiUrl);
  const { SlackChannel } = await import('../alerts/slack/slack-channel.js');
  const slack = (name: string): Channel => new SlackChannel({ token, channel: name, apiUrl, fetch });
  return {
    fallback: slack(channel),
    routed: [...routes.flatMap((route) => route.channel ?? []).map(slack), ...webhooks],
  };
}

async function webhookFrom(env: NodeJS.ProcessEnv, variable: string, fetch: FetchFunction): Promise<Channel> {
  const url = env[variable]?.trim();
  if (!url) throw new UserError(`A route takes its webhook's URL from ${variable}, which is not set.`);
  checkUrl(variable, url);
  const { WebhookChannel } = await import('../alerts/slack/webhook-channel.js');
  return new WebhookChannel(variable, url, fetch);
}

function checkUrl(variable: string, url: string): void {
  if (!(/^https?:\/\/[^@]+$/.test(url) && URL.canParse(url)))
    throw new UserError(`${variable} must be an http or https URL without credentials.`);
}

/** A channel that prints. With a `name`, it stands in for that channel in a dry run. */
export function terminalChannel(print: Printer, name?: string): Channel {
  const show = (message: Message, isUpdate?: true): Promise<MessageRef> => {
    print(message, name, isUpdate);
    return Promise.resolve({ channel: name ?? TERMINAL, id: message.key });
  };
  return {
    name: name ?? TERMINAL,
    spacingMs: 0,
    canUpdate: false,
    post: (message) => show(message),
    update: (_, message) => show(message, true),
    find: () => Promise.resolve(undefined),
    read: () => Promise.resolve([]),
  };
}
