import type { FetchFunction } from '@slack/web-api';
import type { Route } from '../alerts/config.js';
import { TERMINAL, type Channel } from '../alerts/delivery/channel.js';
import type { MessageRef } from '../alerts/store/outbox.js';
import type { Message } from '../model/message.js';
import { UserError } from '../base/user-error.js';

/** Given the `channel` when it stands in for another than the terminal. */
export type Printer = (message: Message, channel?: string, isUpdate?: true) => void;

export interface Channels {
  /** Takes what no route sends elsewhere. */
  readonly fallback: Channel;
  readonly routed: readonly Channel[];
}

/** Without a token, all that does not go to a webhook goes to the terminal, through `print`. */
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
    throw new UserError('SLACK_BOT_TOKEN holds spaces or other characters that no token has.');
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

/** With a `name`, it prints what that channel would get. */
export function terminalChannel(print: Printer, name?: string): Channel {
  const show = (message: Message, isUpdate?: true): Promise<MessageRef> => {
    print(message, name, isUpdate);
    return Promise.resolve({ channel: name ?? TERMINAL, id: message.key });
  };
  return {
    name: name ?? TERMINAL,
    spacingMs: 0,
    canAmend: false,
    post: (message) => show(message),
    update: (_, message) => show(message, true),
    find: () => Promise.resolve(undefined),
    read: () => Promise.resolve([]),
  };
}
