/** Slack's Web API and incoming webhooks on loopback, for the real client to talk to. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { faultOfMessage } from './slack-limits.js';

export const TOKEN = 'xoxb-stand-in-token';
export const CHANNEL = 'C0ALERTS';
export const OTHER_CHANNEL = 'C0PAYMENTS';
export const WEBHOOK_CHANNEL = 'C0HOOKED';
const CHANNEL_IDS = { [CHANNEL]: CHANNEL, '#alerts': CHANNEL, [OTHER_CHANNEL]: OTHER_CHANNEL };
const WEBHOOK_PATH = '/services/T0/B0/stand-in-secret';

/** What to do to a call instead of answering it. With `accept`, the call takes effect first. */
interface Fault {
  status?: number;
  retryAfter?: number;
  error?: string;
  hang?: boolean;
  accept?: boolean;
}

/** `now` is the clock by which it enforces one post a second in each channel. */
export async function startSlack({ now = () => Date.now(), canReadHistory = true } = {}) {
  const messages = [];
  const calls: { method: string; at: number; error?: string }[] = [];
  const faults: Fault[] = [];
  const lastPostAt = new Map<string, number>();

  const refuse = (error: string, status = 200) => ({ status, body: { ok: false, error } });
  const accept = (fields) => ({ status: 200, body: { ok: true, ...fields } });

  function post(channel: string, message) {
    const ts = `${Math.floor(now() / 1000)}.${String(calls.length).padStart(6, '0')}`;
    const metadata = /^[\w-]+$/.test(message.metadata?.event_type) ? message.metadata : undefined;
    messages.push({ ...message, channel, metadata, ts });
    lastPostAt.set(channel, now());
    return accept({ channel, ts });
  }

  const methods = {
    'chat.postMessage': (message) =>
      message.channel in CHANNEL_IDS
        ? post(CHANNEL_IDS[message.channel], message)
        : refuse('channel_not_found'),
    'chat.update'({ channel, ts, text, blocks, parse }) {
      if (CHANNEL_IDS[channel] !== channel) return refuse('channel_not_found');
      const message = messages.find((other) => other.channel === channel && other.ts === ts);
      if (!message) return refuse('message_not_found');
      Object.assign(message, { text, blocks, parse });
      return accept({ channel, ts });
    },
    'conversations.history'({
      channel,
      oldest = 0,
      limit = 100,
      cursor = 0,
      include_all_metadata: withMetadata,
    }) {
      if (!canReadHistory) return refuse('missing_scope');
      if (CHANNEL_IDS[channel] !== channel) return refuse('channel_not_found');
      if (Number.isNaN(Number(oldest))) return refuse('invalid_ts_oldest');
      // A reply is in its channel's history only if it was broadcast.
      const found = messages
        .filter((message) => message.channel === channel && Number(message.ts) >= Number(oldest))
        .filter((message) => !message.thread_ts || message.reply_broadcast === 'true')
        .toReversed();
      const end = Number(cursor) + Math.min(Number(limit), 999);
      return accept({
        messages: found.slice(Number(cursor), end).map(({ ts, text, metadata, reactions }) => ({
          ts,
          text,
          reactions,
          metadata: withMetadata === 'true' ? metadata : undefined,
        })),
        response_metadata: { next_cursor: end < found.length ? String(end) : '' },
      });
    },
  };

  function answer(method: string, request, args) {
    if (method === 'webhook') {
      if (request.url !== WEBHOOK_PATH) return refuse('no_service', 404);
      const fault = faultOfMessage(method, args);
      return fault ? refuse(fault, 400) : post(WEBHOOK_CHANNEL, args);
    }
    const { authorization } = request.headers;
    if (authorization !== `Bearer ${TOKEN}`) return refuse(authorization ? 'invalid_auth' : 'not_authed');
    if (!(method in methods)) return refuse('unknown_method');
    const fault = method.startsWith('chat.') && faultOfMessage(method, args);
    return fault ? refuse(fault) : methods[method](args);
  }

  const server = createServer(async (request, response) => {
    const isWebhook = request.url.startsWith('/services/');
    const method = isWebhook ? 'webhook' : request.url.replace('/api/', '');
    // A client that is killed leaves its request unfinished.
    const text = await readText(request).catch(() => undefined);
    if (text === undefined) return;
    const args = isWebhook ? JSON.parse(text) : formArguments(text);

    const postsTo = isWebhook ? WEBHOOK_CHANNEL : method === 'chat.postMessage' && CHANNEL_IDS[args.channel];
    const tooSoon = now() - (lastPostAt.get(postsTo) ?? -Infinity) < 900;
    const fault = faults.shift() ?? (tooSoon ? { status: 429, retryAfter: 1 } : undefined);
    const result = !fault || fault.accept ? answer(method, request, args) : undefined;
    const { status, body } = fault
      ? refuse(fault.error ?? (fault.status === 429 ? 'ratelimited' : 'fatal_error'), fault.status)
      : result;
    calls.push({ method, at: now(), error: body.error });
    if (fault?.hang) return;
    response.writeHead(status, {
      'content-type': isWebhook ? 'text/plain' : 'application/json',
      ...(fault?.retryAfter && { 'retry-after': fault.retryAfter }),
    });
    response.end(isWebhook ? (body.error ?? 'ok') : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());

  const origin = `http://127.0.0.1:${server.address().port}`;
  const apiUrl = `${origin}/api/`;
  return {
    apiUrl,
    webhookUrl: origin + WEBHOOK_PATH,
    messages,
    calls,
    faults,
    env: { SLACK_BOT_TOKEN: TOKEN, SLACK_CHANNEL: CHANNEL, SLACK_API_URL: apiUrl },
  };
}

function formArguments(text: string) {
  const args = Object.fromEntries(new URLSearchParams(text));
  for (const field of ['blocks', 'metadata']) if (args[field]) args[field] = JSON.parse(args[field]);
  return args;
}
