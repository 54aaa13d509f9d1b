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

/**
 * `now` is the clock by which it enforces one post a second in each channel. Slack may put fewer messages on a
 * page than were asked for. Only its older docs say that `oldest` alone pages forward, so that can be
 * switched off.
 */
export async function startSlack({
  now = () => Date.now(),
  canReadHistory = true,
  pageSize = 999,
  pagesForward = true,
} = {}) {
  const messages = [];
  const calls: { method: string; at: number; error?: string }[] = [];
  const faults: Fault[] = [];
  /** By a thread's `ts`, the error with which replies to it are refused. */
  const closedThreads = new Map<string, string>();
  /** The same for messages, by how their text starts. */
  const refusedTexts = new Map<string, string>();
  let posts = 0;
  const lastPostAt = new Map<string, number>();

  const refuse = (error: string, status = 200) => ({ status, body: { ok: false, error } });
  const accept = (fields) => ({ status: 200, body: { ok: true, ...fields } });

  const nextTs = () => `${Math.floor(now() / 1000)}.${String(++posts).padStart(6, '0')}`;

  function post(channel: string, message) {
    const ts = nextTs();
    const metadata = /^[\w-]+$/.test(message.metadata?.event_type) ? message.metadata : undefined;
    messages.push({ ...message, channel, metadata, ts });
    lastPostAt.set(channel, now());
    return accept({ channel, ts });
  }

  /** Fills the channel with other people's messages. */
  function chatter(count: number) {
    for (let left = count; left > 0; left--) messages.push({ channel: CHANNEL, text: 'hello', ts: nextTs() });
  }

  const methods = {
    'chat.postMessage'(message) {
      if (!(message.channel in CHANNEL_IDS)) return refuse('channel_not_found');
      if (closedThreads.has(message.thread_ts)) return refuse(closedThreads.get(message.thread_ts));
      const [, error] = [...refusedTexts].find(([start]) => message.text.startsWith(start)) ?? [];
      return error ? refuse(error) : post(CHANNEL_IDS[message.channel], message);
    },
    'chat.update'({ channel, ts, text, blocks, parse }) {
      if (CHANNEL_IDS[channel] !== channel) return refuse('channel_not_found');
      const message = messages.find((other) => other.channel === channel && other.ts === ts);
      if (!message) return refuse('message_not_found');
      Object.assign(message, { text, blocks, parse });
      return accept({ channel, ts });
    },
    'conversations.history'({
      channel,
      oldest,
      latest,
      limit = 100,
      cursor,
      include_all_metadata: withMetadata,
    }) {
      if (!canReadHistory) return refuse('missing_scope');
      if (CHANNEL_IDS[channel] !== channel) return refuse('channel_not_found');
      if (Number.isNaN(Number(oldest ?? 0))) return refuse('invalid_ts_oldest');
      // A reply is in its channel's history only if it was broadcast.
      const inRange = messages
        .filter((message) => message.channel === channel)
        .filter(({ ts }) => Number(ts) > Number(oldest ?? 0) && Number(ts) < Number(latest ?? Infinity))
        .filter((message) => !message.thread_ts || message.reply_broadcast === 'true');
      // Pages start at `oldest` if only that is given, and else at the newest. Within one, the newest is first.
      const isForward = pagesForward && oldest !== undefined && latest === undefined;
      const found = isForward ? inRange : inRange.toReversed();
      const start = cursor ? found.findIndex(({ ts }) => ts === cursor) : 0;
      if (start < 0) return refuse('invalid_cursor');
      const end = start + Math.min(Number(limit), pageSize);
      const page = found.slice(start, end);
      return accept({
        messages: (isForward ? page.toReversed() : page).map(({ ts, text, metadata, reactions }) => ({
          ts,
          text,
          reactions,
          metadata: withMetadata === 'true' ? metadata : undefined,
        })),
        response_metadata: { next_cursor: found[end]?.ts ?? '' },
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
    closedThreads,
    refusedTexts,
    chatter,
    env: { SLACK_BOT_TOKEN: TOKEN, SLACK_CHANNEL: CHANNEL, SLACK_API_URL: apiUrl },
  };
}

function formArguments(text: string) {
  const args = Object.fromEntries(new URLSearchParams(text));
  for (const field of ['blocks', 'metadata']) if (args[field]) args[field] = JSON.parse(args[field]);
  return args;
}
