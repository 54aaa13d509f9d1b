import { listOf } from '../../base/format.js';
import { DAY_MS } from '../../base/time-spans.js';
import type { Receiver } from '../delivery/receiver.js';
import { subjectsOf } from '../message.js';
import { render } from '../render/render.js';

/** How long a reaction silences, and how old a message may be for its reactions to be read. */
const MUTE_MS = 30 * DAY_MS;

/** Turns :mute: reactions into silences, and deletes the silences whose reaction has been removed. */
export async function syncMuteReactions(
  { store, outbox, silences, channel }: Receiver,
  now: number,
): Promise<void> {
  const channelId = outbox.knownChannelId();
  if (channelId === undefined) return;
  const messages = await channel.read(now - MUTE_MS, channelId);

  const wasMuted = silences.mutedKeys(channel.name);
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
        silences.removeReaction(entry.id);
      });
      continue;
    }
    const reason = `:mute: from ${listOf(users)} in ${channel.name}`;
    await store.commit(() => {
      for (const subject of subjectsOf(render(entry.notification)))
        silences.add({ ...subject, reason, expiresAt: now + MUTE_MS }, entry.id);
    });
  }
}
