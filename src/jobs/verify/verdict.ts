/** Draws the conclusions from the timed runs: what became of each finding, and whether the job got faster. */
import { groupBy, median } from '../../base/statistics.js';
import type { Finding } from '../../model/finding.js';
import { spreadOf, type FindingChange, type Speed } from '../../model/verification.js';
import type { Trial } from './run/trial.js';

/** With fewer runs than this, the spread of their times is unknown. */
const FEWEST_FOR_SPREAD = 3;

type Runs = readonly Pick<Trial, 'findings' | 'uncheckedRules'>[];

/**
 * A finding that depends on timing can come and go between runs. So an old finding remains if at least half the runs
 * have it, and another counts as new only if most runs have it.
 */
export function findingChangesOf(targets: readonly Finding[], before: Runs, after: Runs): FindingChange[] {
  const occurrences = groupBy(
    after.flatMap((trial) => trial.findings),
    (finding) => finding.fingerprint,
  );
  const known = new Set(before.flatMap((trial) => trial.findings).map((finding) => finding.fingerprint));
  const old = targets.map((finding): FindingChange => {
    if ((occurrences.get(finding.fingerprint)?.length ?? 0) >= after.length / 2)
      return { status: 'remains', finding };
    const wasUnchecked = after.some(({ uncheckedRules }) => uncheckedRules.includes(finding.rule));
    return { status: wasUnchecked ? 'unchecked' : 'cured', finding };
  });
  const added = [...occurrences].filter(([key, seen]) => !known.has(key) && seen.length > after.length / 2);
  return [...old, ...added.map(([, [finding]]): FindingChange => ({ status: 'new', finding }))];
}

export function speedOf(beforeMs: readonly number[], afterMs: readonly number[]): Speed {
  if (Math.min(beforeMs.length, afterMs.length) < FEWEST_FOR_SPREAD) return 'untimed';
  const gain = median(beforeMs) - median(afterMs);
  if (Math.abs(gain) <= Math.max(spreadOf(beforeMs), spreadOf(afterMs))) return 'unclear';
  return gain > 0 ? 'faster' : 'slower';
}
