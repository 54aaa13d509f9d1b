/** What the timed runs before and after a change add up to. */
import type { Finding } from '../../model/finding.js';
import { groupBy, median } from '../../base/statistics.js';
import { spreadOf, type Fate, type Speed } from '../../model/verification.js';
import type { Trial } from './run/trial.js';

/** Fewer runs than this say nothing of their spread. */
const FEWEST_FOR_SPREAD = 3;

type Runs = readonly Pick<Trial, 'findings' | 'uncheckedRules'>[];

/** Some findings rest on times and come and go, so it takes half the runs to keep one and a majority to raise one. */
export function fatesOf(targets: readonly Finding[], before: Runs, after: Runs): Fate[] {
  const sightings = groupBy(
    after.flatMap((trial) => trial.findings),
    (finding) => finding.fingerprint,
  );
  const known = new Set(before.flatMap((trial) => trial.findings).map((finding) => finding.fingerprint));
  const old = targets.map((finding): Fate => {
    if ((sightings.get(finding.fingerprint)?.length ?? 0) >= after.length / 2)
      return { status: 'remains', finding };
    const isBlind = after.some(({ uncheckedRules }) => uncheckedRules.includes(finding.rule));
    return { status: isBlind ? 'unchecked' : 'cured', finding };
  });
  const arrivals = [...sightings].filter(([key, seen]) => !known.has(key) && seen.length > after.length / 2);
  return [...old, ...arrivals.map(([, [finding]]): Fate => ({ status: 'new', finding }))];
}

export function speedOf(beforeMs: readonly number[], afterMs: readonly number[]): Speed {
  if (Math.min(beforeMs.length, afterMs.length) < FEWEST_FOR_SPREAD) return 'untimed';
  const gain = median(beforeMs) - median(afterMs);
  if (Math.abs(gain) <= Math.max(spreadOf(beforeMs), spreadOf(afterMs))) return 'unclear';
  return gain > 0 ? 'faster' : 'slower';
}
