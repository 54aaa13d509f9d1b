import { Silences } from '../alerts/store/silences.js';
import type { Store } from '../history/store.js';
import { listQuarantine } from '../history/stream/quarantine.js';
import type { ActiveSilences, Quarantine } from './schemas/service.js';

export function readQuarantine(store: Store, limit: number): Quarantine {
  return { quarantined: listQuarantine(store, limit) };
}

export function readActiveSilences(store: Store, now: number): ActiveSilences {
  const active = new Silences(store).active(now);
  return { silences: active.map((each) => ({ ...each, expiresAt: new Date(each.expiresAt).toISOString() })) };
}
