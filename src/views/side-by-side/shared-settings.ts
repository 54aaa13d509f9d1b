import { settingChanges } from '../../analyzers/compare/setting-changes.js';
import { overridesOf, overrideKeys, settingsOfRun } from '../../history/runs/settings.js';
import type { StoredRun } from '../../history/scope.js';
import { matched, type Pair, type SettingChange } from '../../model/comparison.js';

/** A SET at the top of a job changes every query alike, so it is listed once, with the application's changes. */
export function sharedSettingChanges(
  first: StoredRun,
  second: StoredRun,
  pairs: readonly Pair<{ readonly scope: number }>[],
): SettingChange[] {
  const [was, is] = [settingsOfRun(first), settingsOfRun(second)];
  const ofApplication = settingChanges(was, is);
  const inBoth = matched(pairs);
  const [sample] = inBoth;
  if (!sample) return ofApplication;

  const changesOf = ({ before, after }: typeof sample): SettingChange[] =>
    settingChanges(was.with(overridesOf(first, before.scope)), is.with(overridesOf(second, after.scope)));
  const candidates = changesOf(sample);
  if (candidates.length === 0) return ofApplication;

  // One pair stands for all that have its overrides.
  const [earlier, later] = [
    overrideKeys(first, sample.before.scope),
    overrideKeys(second, sample.after.scope),
  ];
  const kinds = new Map(
    inBoth.map((pair) => [`${earlier(pair.before.scope)} ${later(pair.after.scope)}`, pair]),
  );
  let shared = candidates;
  for (const pair of kinds.values()) {
    const changes = changesOf(pair);
    shared = shared.filter((change) => includes(changes, change));
    if (shared.length === 0) break;
  }
  return [...ofApplication.filter(({ key }) => !shared.some((change) => change.key === key)), ...shared];
}

export function includes(changes: readonly SettingChange[], { key, before, after }: SettingChange): boolean {
  return changes.some((other) => other.key === key && other.before === before && other.after === after);
}
