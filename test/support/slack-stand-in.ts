/** Slack's Web API on loopback, for the real client to talk to. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { faultOfMessage } from './slack-limits.js';

export const TOKEN = 'xoxb-stand-in-token';
export const CHANNEL = 'C0ALERTS';
const CHANNEL_NAMES = [CHANNEL, '#alerts'];

/** What to do to a call instead of answering it. With `accept`, the call takes effect first. */
interface Fault {
  status?: number;
  retryAfter?: number;
  error?: string;
  hang?: boolean;
  accept?: boolean;
}

/** `now` is the clock by which it enforces one post a second. */
export async function startSlack({ now = () => Date.now(), canReadHistory = true } = {}) {
  const messages = [];
  const calls: { method: string; at: number; error?: string }[] = [];
  const faults: Fault[] = [];
  let lastPostAt = -Infinity;

  const refuse = (error: string) => ({ ok: false, error });
  const methods = {
    'chat.postMessage'({ channel, ...message }) {
      if (!CHANNEL_NAMES.includes(channel)) return refuse('channel_not_found');
      const ts = `${Math.floor(now() / 1000)}.${String(calls.length).padStart(6, '0')}`;
      const metadata = /^[\w-]+$/.test(message.metadata?.event_type) ? message.metadata : undefined;
      messages.push({ ...message, metadata, ts });
      lastPostAt = now();
      return { ok: true, channel: CHANNEL, ts };
    },
    'chat.update'({ channel, ts, text, blocks, parse }) {
      if (channel !== CHANNEL) return refuse('channel_not_found');
      const message = messages.find((other) => other.ts === ts);
      if (!message) return refuse('message_not_found');
      Object.assign(message, { text, blocks, parse });
      return { ok: true, channel, ts };
    },
    'conversations.history'({ channel, oldest = 0, include_all_metadata: withMetadata }) {
      if (!canReadHistory) return refuse('missing_scope');
      if (channel !== CHANNEL) return refuse('channel_not_found');
      const found = messages.filter(({ ts }) => Number(ts) >= Number(oldest)).toReversed();
      return {
        ok: true,
        messages: found.map(({ ts, text, metadata }) => ({
          ts,
          text,
          metadata: withMetadata === 'true' ? metadata : undefined,
        })),
      };
    },
  };

  function answer(method: string, authorization: string | undefined, args) {
    if (authorization !== `Bearer ${TOKEN}`) return refuse(authorization ? 'invalid_auth' : 'not_authed');
    if (!(method in methods)) return refuse('unknown_method');
    const fault = method.startsWith('chat.') && faultOfMessage(method, args);
    return fault ? refuse(fault) : methods[method](args);
  }

  const server = createServer(async (request, response) => {
    const method = request.url.replace('/api/', '');
    const args = Object.fromEntries(new URLSearchParams(await readText(request)));
    for (const field of ['blocks', 'metadata']) if (args[field]) args[field] = JSON.parse(args[field]);

    const tooSoon = method === 'chat.postMessage' && now() - lastPostAt < 900;
    const fault = faults.shift() ?? (tooSoon ? { status: 429, retryAfter: 1 } : undefined);
    const result = !fault || fault.accept ? answer(method, request.headers.authorization, args) : undefined;
    const body = fault
      ? refuse(fault.error ?? (fault.status === 429 ? 'ratelimited' : 'fatal_error'))
      : result;
    calls.push({ method, at: now(), error: body.error });
    if (fault?.hang) return;
    response.writeHead(fault?.status ?? 200, {
      'content-type': 'application/json',
      ...(fault?.retryAfter && { 'retry-after': fault.retryAfter }),
    });
    response.end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());

  const apiUrl = `http://127.0.0.1:${server.address().port}/api/`;
  return {
    apiUrl,
    messages,
    calls,
    faults,
    env: { SLACK_BOT_TOKEN: TOKEN, SLACK_CHANNEL: CHANNEL, SLACK_API_URL: apiUrl },
  };
}
