import type { FetchFunction } from '@slack/web-api';
import { DeliveryError, webhookName, type Channel, type PostedMessage } from '../delivery/channel.js';
import type { Message, MessageRef } from '../message.js';
import { slackMessage } from './blocks.js';
import { fromNetwork, kindOfStatus, rateLimited } from './errors.js';
import { kindOfRefusal } from './refusals.js';

type FetchResponse = Awaited<ReturnType<FetchFunction>>;

const TIMEOUT_MS = 10_000;

/** An incoming webhook, which can post and nothing else. Its URL is the secret, so no error quotes it. */
export class WebhookChannel implements Channel {
  readonly name: string;
  readonly spacingMs = 1000;
  readonly canUpdate = false;
  readonly #url: string;

  constructor(
    private readonly variable: string,
    url: string,
    private readonly fetch: FetchFunction,
  ) {
    this.name = webhookName(variable);
    this.#url = url;
  }

  async post(message: Message): Promise<MessageRef> {
    const { response, body } = await this.#request(message).catch((error: unknown) => {
      throw fromNetwork(error);
    });
    if (response.ok && body === 'ok') return { channel: this.name, id: message.key };
    throw this.#errorOf(response, body);
  }

  update(_: MessageRef, message: Message): Promise<MessageRef> {
    return this.post(message);
  }

  find(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  read(): Promise<PostedMessage[]> {
    return Promise.resolve([]);
  }

  async #request(message: Message): Promise<{ response: FetchResponse; body: string }> {
    const response = await this.fetch(this.#url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        ...slackMessage(message, { readsReactions: false }),
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      }),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { response, body: (await response.text()).trim() };
  }

  #errorOf({ ok, status, headers }: FetchResponse, body: string): DeliveryError {
    if (status === 429) {
      const seconds = Number(headers.get('retry-after'));
      return rateLimited(seconds > 0 && Number.isFinite(seconds) ? Math.ceil(seconds * 1000) : undefined);
    }
    // Slack answers with one word. Anything else is a proxy's page, which may repeat the URL.
    const word = /^[a-z_]{1,64}$/.test(body) ? body : '';
    const answer = `The webhook answered HTTP ${status}${word && `, ${word}`}.`;
    if (kindOfRefusal(word) === 'rejected') return new DeliveryError(answer, { kind: 'rejected' });
    // A 2xx without Slack's "ok" may still have posted the message, so it gets only a few more tries.
    const kind = ok ? 'unexplained' : kindOfStatus(status);
    const advice = ok || kind === 'blocked' ? ` Check the URL in ${this.variable}, and its channel.` : '';
    return new DeliveryError(answer + advice, { kind });
  }
}
