import { TERMINAL } from '../../alerts/delivery/channel.js';
import { heldBackText } from '../../alerts/render/held-back.js';
import { heldOfRuns } from '../../alerts/store/summaries.js';
import type { Store } from '../../history/store.js';

/** Sentences on the problems of these runs that were severe enough for Slack, but were not posted. */
export function readHeldBack(store: Store, runIds: readonly string[]): string[] {
  return heldOfRuns(store, runIds)
    .filter(({ channel, reason }) => channel !== TERMINAL && reason !== 'below-severity')
    .map(heldBackText);
}
