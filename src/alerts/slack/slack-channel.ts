import { LogLevel, WebClient } from '@slack/web-api';
import type { MessageRef } from '../../history/outbox.js';
import type { Message } from '../../model/message.js';
import { DeliveryError, type Channel, type Posted } from '../channel.js';
import { slackMessage } from './blocks.js';
import { refusalOf, toDeliveryError } from './errors.js';

export interface SlackOptions {
  readonly token: string;
  readonly channel: string;
  readonly apiUrl?: string;
  readonly timeoutMs?: number;
}

/** Slack drops metadata whose type has a dot in it. */
const EVENT_TYPE = 'shufflewatch_report';
const UNCHANGEABLE = /^(message_not_found|cant_update_message|edit_window_closed)$/;
const UNSEARCHABLE = /^(missing_scope|not_in_channel|channel_not_found|unknown_method)$/;
/** Our clock and Slack's may disagree. */
const CLOCK_SLACK_MS = 300_000;
const MAX_SEARCH_PAGES = 4;

export class SlackChannel implements Channel {
  readonly name: string;
  readonly spacingMs = 1000;
  readonly canAmend = true;
  readonly #client: WebClient;

  constructor({ token, channel, apiUrl, timeoutMs = 10_000 }: SlackOptions) {
    this.name = channel;
    this.#client = new WebClient(token, {
      slackApiUrl: apiUrl,
      timeout: timeoutMs,
      // Left to itself, the client resends after a timeout, which can post twice.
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
    // A reply shows in the channel too: nobody follows an old thread, and a bot may not search one.
    const answer = await this.#client.chat
      .postMessage(thread ? { ...post, thread_ts: thread.id, reply_broadcast: true } : post)
      .catch(fail);
    if (!answer.ts)
      throw new DeliveryError('Slack did not say where it put the report.', { kind: 'in-doubt' });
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
      return UNCHANGEABLE.test(refusalOf(error) ?? '') ? undefined : fail(error);
    }
  }

  async read(since: number, channel = this.name): Promise<Posted[]> {
    const search = {
      channel,
      oldest: String(Math.max(0, since - CLOCK_SLACK_MS) / 1000),
      include_all_metadata: true,
      limit: 999,
    };
    const ours: Posted[] = [];
    let cursor: string | undefined;
    try {
      for (let page = 0; page < MAX_SEARCH_PAGES && cursor !== ''; page++) {
        const { messages = [], response_metadata: more } = await this.#client.conversations.history({
          ...search,
          cursor,
        });
        for (const { ts, metadata, reactions } of messages) {
          const { key } = (metadata?.event_payload ?? {}) as { key?: unknown };
          if (ts === undefined || metadata?.event_type !== EVENT_TYPE || typeof key !== 'string') continue;
          const mutedBy = reactions?.find(({ name }) => name === 'mute')?.users ?? [];
          ours.push({ key, ref: { channel, id: ts }, mutedBy });
        }
        cursor = more?.next_cursor ?? '';
      }
      return ours;
    } catch (error) {
      // Where we may not look, a second copy is better than no alert.
      return UNSEARCHABLE.test(refusalOf(error) ?? '') ? [] : fail(error);
    }
  }
}

/** Lets another app in the workspace tell which run a report is about. */
function runOf(message: Message): { run_id?: string } {
  return message.kind === 'report' ? { run_id: message.runId } : {};
}

function fail(error: unknown): never {
  throw toDeliveryError(error);
}
