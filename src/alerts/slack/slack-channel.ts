import { LogLevel, WebClient, type FetchFunction } from '@slack/web-api';
import { DeliveryError, type Channel, type PostedMessage, type Search } from '../delivery/channel.js';
import type { Message, MessageRef } from '../message.js';
import { slackMessage } from './blocks.js';
import { refusalOf, toDeliveryError } from './errors.js';
import { isFinalForUpdates, mayBeClosedThread } from './refusals.js';

export interface SlackOptions {
  readonly token: string;
  readonly channel: string;
  readonly apiUrl?: string;
  readonly fetch?: FetchFunction;
  readonly timeoutMs?: number;
}

interface Page {
  readonly ours: readonly PostedMessage[];
  /** The time of the page's oldest message, whoever posted it. */
  readonly earliestMs: number;
  /** Undefined on the last page. */
  readonly next: string | undefined;
}

/** Slack drops metadata whose type has a dot in it. */
const EVENT_TYPE = 'shufflewatch_report';
/** Our clock and Slack's may disagree. */
const CLOCK_SKEW_MS = 300_000;
/** Reactions are read every minute, so each read must be cheap. */
const MAX_READ_PAGES = 4;

export class SlackChannel implements Channel {
  readonly name: string;
  readonly spacingMs = 1000;
  readonly canUpdate = true;
  readonly #client: WebClient;
  /** The next page of each interrupted search, by message key. A search that restarted each time might never end. */
  readonly #cursors = new Map<string, string>();

  constructor({ token, channel, apiUrl, fetch, timeoutMs = 10_000 }: SlackOptions) {
    this.name = channel;
    this.#client = new WebClient(token, {
      slackApiUrl: apiUrl,
      fetch,
      timeout: timeoutMs,
      // By default the client resends after a timeout, which can post twice.
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logLevel: LogLevel.ERROR,
    });
  }

  async post(message: Message, thread?: MessageRef): Promise<MessageRef> {
    const post = {
      channel: this.name,
      ...slackMessage(message),
      metadata: { event_type: EVENT_TYPE, event_payload: { key: message.key, ...runOf(message) } },
      parse: 'none',
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    } as const;
    const { chat } = this.#client;
    // A reply shows in the channel too: nobody follows an old thread, and `find` looks only in the channel.
    const answer = await chat
      .postMessage(thread ? { ...post, thread_ts: thread.id, reply_broadcast: true } : post)
      .catch((error: unknown) =>
        thread && isRefusal(error, mayBeClosedThread) ? chat.postMessage(post).catch(fail) : fail(error),
      );
    if (!answer.ts)
      throw new DeliveryError("Slack's answer has no id for the posted message.", { kind: 'in-doubt' });
    return { channel: answer.channel ?? this.name, id: answer.ts };
  }

  async update(posted: MessageRef, message: Message): Promise<MessageRef | undefined> {
    try {
      await this.#client.chat.update({
        channel: posted.channel,
        ts: posted.id,
        ...slackMessage(message),
        parse: 'none',
      });
      return posted;
    } catch (error) {
      return isRefusal(error, isFinalForUpdates) ? undefined : fail(error);
    }
  }

  /**
   * Given only `oldest`, Slack pages forward from it, so a post that arrived is usually on the first page.
   * The search does not rely on that order: it ends only at the message or at the last page.
   */
  async find({ key, since, channelId = this.name, replaces }: Search): Promise<MessageRef | undefined> {
    const oldest = String(Math.max(0, since - CLOCK_SKEW_MS) / 1000);
    const isWanted = (posted: PostedMessage): boolean =>
      posted.key === key && Number(posted.ref.id) > Number(replaces?.id ?? 0);
    for (;;) {
      const { ours, next } = await this.#page(channelId, this.#cursors.get(key), oldest);
      const found = ours.find(isWanted);
      if (found || next === undefined) {
        this.#cursors.delete(key);
        return found?.ref;
      }
      this.#cursors.set(key, next);
    }
  }

  /** `oldest` is not passed, because Slack would then fill our few pages with the oldest messages. */
  async read(since: number, channelId: string): Promise<PostedMessage[]> {
    const posted: PostedMessage[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_READ_PAGES; pages++) {
      const { ours, earliestMs, next } = await this.#page(channelId, cursor);
      posted.push(...ours.filter(({ ref }) => msOf(ref.id) >= since));
      if (next === undefined || earliestMs < since) break;
      cursor = next;
    }
    return posted;
  }

  async #page(channel: string, cursor: string | undefined, oldest?: string): Promise<Page> {
    const answer = await this.#client.conversations
      .history({ channel, cursor, oldest, include_all_metadata: true, limit: 999 })
      .catch((error: unknown) => {
        const deliveryError = toDeliveryError(error);
        if (['busy', 'in-doubt'].includes(deliveryError.failure.kind)) throw deliveryError;
        // If the app may not read the channel, a second copy of the message is better than none.
        return undefined;
      });
    const messages = answer?.messages ?? [];
    return {
      ours: messages.flatMap(({ ts, metadata, reactions }) => {
        const { key } = (metadata?.event_payload ?? {}) as { key?: unknown };
        if (ts === undefined || metadata?.event_type !== EVENT_TYPE || typeof key !== 'string') return [];
        const mutedBy = reactions?.find(({ name }) => name === 'mute')?.users ?? [];
        return { key, ref: { channel, id: ts }, mutedBy };
      }),
      earliestMs: Math.min(...messages.map(({ ts }) => msOf(ts))),
      next: answer?.response_metadata?.next_cursor || undefined,
    };
  }
}

/** A message's id is its time in seconds. */
const msOf = (ts: string | undefined): number => Number(ts) * 1000;

function isRefusal(error: unknown, matches: (refusal: string) => boolean): boolean {
  const refusal = refusalOf(error);
  return refusal !== undefined && matches(refusal);
}

/** Lets another app in the workspace tell which run a report is about. */
function runOf(message: Message): { run_id?: string } {
  return message.kind === 'report' ? { run_id: message.runId } : {};
}

function fail(error: unknown): never {
  throw toDeliveryError(error);
}
