import { randomUUID } from 'node:crypto';
import type { MessageRef } from '../message.js';
import { DeliveryError, type Channel } from './channel.js';

export interface TestOutcome {
  readonly channel: string;
  readonly error: string | null;
  readonly warning: string | null;
}

/** Alerts still go out when the app may not read, so only a test reveals this. */
const UNREADABLE =
  'The app cannot read its own message, so :mute: will do nothing and a timeout can post a report twice. ' +
  'Invite it to the channel, and give it the channels:history and groups:history scopes.';

/** Bypasses the outbox, so that a test that failed is not delivered days later. */
export async function sendTestAlert(channel: Channel): Promise<TestOutcome> {
  const outcome = { channel: channel.name, error: null, warning: null };
  const key = `test-${randomUUID()}`;
  const startedAt = Date.now();
  let posted: MessageRef | undefined;
  try {
    posted = await channel.post({
      kind: 'test',
      key,
      mentions: [],
      title: 'A test alert from shufflewatch',
      lines: ['Reports on Spark jobs can reach this channel. Nothing is wrong, and there is nothing to do.'],
    });
    if (!channel.canUpdate) return outcome;
    const found = await channel.find({ key, since: startedAt, channelId: posted.channel });
    return found ? outcome : { ...outcome, warning: UNREADABLE };
  } catch (error) {
    if (!(error instanceof DeliveryError)) throw error;
    return posted
      ? { ...outcome, warning: `The test alert could not be read back. ${error.message}` }
      : { ...outcome, error: error.message };
  }
}
