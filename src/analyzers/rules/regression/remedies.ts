import type { JoinSide, SettingChange } from '../../../model/comparison.js';
import type { QueryFacts } from '../../../model/facts.js';
import { toByteSizeSetting } from '../../../base/byte-size.js';
import { ADAPTIVE_BROADCAST_THRESHOLD } from '../../../spark/settings/conf.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { BYTES, MEMORY, type Settings } from '../../../spark/settings/settings.js';
import { ranAdaptively } from '../../query/aqe-state.js';
import { KNOWN_BY_KEY } from '../../compare/setting-changes.js';
import type { Advice } from '../../rule.js';
import { fitsInBroadcast, hintBroadcast, raiseBroadcastThreshold } from '../broadcast/remedies.js';

/** These come from the job, and go into commands unquoted. */
const PLAIN_WORD = /^[\w.+-]+$/;

export function restoreSettings(earlier: Settings, changes: readonly SettingChange[]): Advice {
  const restored = changes.flatMap(({ key, before }): [string, string][] => {
    const value = before ?? defaultOf(earlier, key);
    return PLAIN_WORD.test(key) && PLAIN_WORD.test(value) ? [[key, value]] : [];
  });
  const rest =
    restored.length < changes.length ? ' Those that are not listed here must be undone by hand.' : '';
  return {
    text: `Unless the change was meant, put the settings back as they were.${rest}`,
    settings: Object.fromEntries(restored),
  };
}

/** Empty where it is not known. */
function defaultOf(settings: Settings, key: string): string {
  const known = KNOWN_BY_KEY.get(key);
  const value = known && settings.get(known);
  if (typeof value === 'number' && (known?.type === BYTES || known?.type === MEMORY))
    return toByteSizeSetting(value);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}

/** `restore` undoes the settings that have changed, if any have. */
export function regainBroadcast(
  query: QueryFacts,
  build: PlanNode | undefined,
  { shuffleBytes }: JoinSide,
  restore: Advice | undefined,
): Advice {
  if (restore && Object.keys(restore.settings ?? {}).some((key) => /broadcast|adaptive\.enabled/i.test(key)))
    return restore;
  if (shuffleBytes === null || !fitsInBroadcast(query, shuffleBytes)) {
    return {
      text:
        'This side is not known to be safe to broadcast any more. Cut it down to the rows and columns that the query ' +
        'needs before the join, or plan for the longer time.',
    };
  }
  const hint = hintBroadcast(build);
  const limit = query.settings.get(ADAPTIVE_BROADCAST_THRESHOLD);
  if (!ranAdaptively(query) || limit < 0 || shuffleBytes <= limit) return hint;
  const raise = raiseBroadcastThreshold(query, shuffleBytes);
  return {
    ...raise,
    text: `${raise.text} AQE then broadcasts it after both sides are shuffled. The hint spares those shuffles too.`,
    code: hint.code,
  };
}
