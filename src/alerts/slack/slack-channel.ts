import { isDeepStrictEqual } from 'node:util';
import { LogLevel, WebClient } from '@slack/web-api';
import type { MessageRef } from '../../history/outbox.js';
import type { Report } from '../../model/report.js';
import { DeliveryError, type Channel } from '../channel.js';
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

  essenceOf(report: Report): unknown {
    return slackMessage(report);
  }

  async post(report: Report): Promise<MessageRef> {
    const answer = await this.#client.chat
      .postMessage({
        channel: this.name,
        ...slackMessage(report),
        metadata: { event_type: EVENT_TYPE, event_payload: { run_id: report.runId } },
        parse: 'none',
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      })
      .catch(fail);
    if (!answer.ts)
      throw new DeliveryError('Slack did not say where it put the report.', { kind: 'in-doubt' });
    return { channel: answer.channel ?? this.name, id: answer.ts };
  }

  async update(message: MessageRef, report: Report): Promise<MessageRef> {
    try {
      await this.#client.chat.update({
        channel: message.channel,
        ts: message.id,
        ...slackMessage(report),
        parse: 'none',
      });
      return message;
    } catch (error) {
      return UNCHANGEABLE.test(refusalOf(error) ?? '') ? this.post(report) : fail(error);
    }
  }

  async find(report: Report, since: number, channel = this.name): Promise<MessageRef | undefined> {
    const search = {
      channel,
      oldest: String(Math.max(0, since - CLOCK_SLACK_MS) / 1000),
      include_all_metadata: true,
      limit: 999,
    };
    let cursor: string | undefined;
    try {
      for (let page = 0; page < MAX_SEARCH_PAGES && cursor !== ''; page++) {
        const { messages = [], response_metadata: more } = await this.#client.conversations.history({
          ...search,
          cursor,
        });
        const ours = messages.find(
          ({ metadata }) =>
            metadata?.event_type === EVENT_TYPE &&
            isDeepStrictEqual(metadata.event_payload, { run_id: report.runId }),
        );
        if (ours?.ts) return { channel, id: ours.ts };
        cursor = more?.next_cursor ?? '';
      }
      return undefined;
    } catch (error) {
      // Where we may not look, a second copy is better than no alert.
      return UNSEARCHABLE.test(refusalOf(error) ?? '') ? undefined : fail(error);
    }
  }
}

function fail(error: unknown): never {
  throw toDeliveryError(error);
}
