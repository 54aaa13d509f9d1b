import type { MessageRef } from '../../history/outbox.js';
import type { Message } from '../../model/message.js';
import { DeliveryError, type Channel, type Posted } from '../channel.js';
import { webhookName } from '../router.js';
import { slackMessage } from './blocks.js';
import { fromNetwork } from './errors.js';

const BAD_MESSAGE = /^(invalid_(payload|blocks)|no_text|msg_(blocks_)?too_long)/;

/** An incoming webhook, which can post and nothing else. Its URL is the secret, so no error quotes it. */
export class WebhookChannel implements Channel {
  readonly name: string;
  readonly spacingMs = 1000;
  readonly canAmend = false;
  readonly #url: string;

  constructor(
    private readonly variable: string,
    url: string,
    private readonly timeoutMs = 10_000,
  ) {
    this.name = webhookName(variable);
    this.#url = url;
  }

  async post(message: Message): Promise<MessageRef> {
    const { response, body } = await this.#request(message).catch((error: unknown) => {
      const { cause, name } = error as Error & { cause?: { code?: string } };
      throw fromNetwork(cause?.code, name);
    });
    if (response.ok && body === 'ok') return { channel: this.name, id: message.key };
    throw this.#errorOf(response, body);
  }

  update(_: MessageRef, message: Message): Promise<MessageRef> {
    return this.post(message);
  }

  read(): Promise<Posted[]> {
    return Promise.resolve([]);
  }

  async #request(message: Message): Promise<{ response: Response; body: string }> {
    const response = await fetch(this.#url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        ...slackMessage(message, { readsReactions: false }),
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      }),
      redirect: 'manual',
      signal: AbortSignal.timeout(this.timeoutMs),
    });
    return { response, body: (await response.text()).trim() };
  }

  #errorOf({ status, headers }: Response, body: string): DeliveryError {
    if (status === 429) {
      const seconds = Number(headers.get('retry-after'));
      const retryAfterMs = seconds > 0 && Number.isFinite(seconds) ? Math.ceil(seconds * 1000) : undefined;
      return new DeliveryError('Slack is limiting our rate.', { kind: 'busy', retryAfterMs });
    }
    // Slack answers with one word. Anything else is a proxy's page, which may repeat the URL.
    const answer = `The webhook answered HTTP ${status}${/^[a-z_]{1,64}$/.test(body) ? `, ${body}` : ''}.`;
    if (status >= 500) return new DeliveryError(answer, { kind: 'in-doubt' });
    if (BAD_MESSAGE.test(body)) return new DeliveryError(answer, { kind: 'rejected' });
    return new DeliveryError(`${answer} Check the URL in ${this.variable}, and its channel.`, {
      kind: 'blocked',
    });
  }
}
