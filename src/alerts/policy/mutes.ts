import { Silences } from '../store/silences.js';
import { listOf } from '../../base/format.js';
import { subjectsOf } from '../../model/message.js';
import { DAY_MS } from '../../base/time-spans.js';
import type { Desk } from './desk.js';

/** How long a reaction mutes, and how old a message may be for its reactions to be seen. */
const MUTE_MS = 30 * DAY_MS;

/** Turns :mute: reactions into silences, and lifts those whose reaction was taken back. */
export async function readMutes({ store, outbox, channel }: Desk, now: number): Promise<void> {
  const channelId = outbox.knownChannelId();
  if (channelId === undefined) return;
  const messages = await channel.read(now - MUTE_MS, channelId);

  const silences = new Silences(store);
  const wasMuted = silences.reactedTo(channel.name);
  // A message can be in the channel twice, and a reaction to either copy counts.
  const muted = new Map(
    messages.filter(({ mutedBy }) => mutedBy.length > 0).map(({ key, mutedBy }) => [key, mutedBy]),
  );
  for (const { key } of messages) {
    const users = muted.get(key);
    const entry = users || wasMuted.has(key) ? outbox.entry(key) : undefined;
    if (!entry) continue;
    if (!users) {
      await store.commit(() => {
        silences.forgetReaction(entry.id);
      });
      continue;
    }
    const reason = `:mute: from ${listOf(users)} in ${channel.name}`;
    await store.commit(() => {
      for (const subject of subjectsOf(entry.content))
        silences.add({ ...subject, reason, expiresAt: now + MUTE_MS }, entry.id);
    });
  }
}
