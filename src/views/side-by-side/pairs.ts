/** Which query, setting and problem of one run is which of another. `diff` and its page both go by this. */
import { compareQueries } from '../../analyzers/compare/compare.js';
import { readFacts } from '../../history/facts/query.js';
import type { StoredRun } from '../../history/scope.js';
import type { Pair, QueryComparison, SettingChange } from '../../model/comparison.js';
import type { Finding } from '../../model/findings/finding.js';
import { pairUp } from '../../model/identity/pair-up.js';
import { pairQueries } from '../../model/identity/same-query.js';
import { readRunQueries, type RunQuery } from './run-queries.js';
import { includes, sharedSettingChanges } from './shared-settings.js';

/** Each run's queries are in the order in which they ran. */
export interface PairedRuns extends Readonly<Record<'before' | 'after', readonly RunQuery[]>> {
  readonly pairs: readonly Pair<RunQuery>[];
  /** The changes to the application, or to all its queries alike. */
  readonly settings: readonly SettingChange[];
  /** Only this reads plans and stages. */
  readonly compare: (pair: Pair<RunQuery>) => QueryComparison;
}

export function pairRuns(first: StoredRun, second: StoredRun): PairedRuns {
  const [before, after] = [readRunQueries(first), readRunQueries(second)];
  const pairs = pairQueries(before, after);
  const settings = sharedSettingChanges(first, second, pairs);
  const compare = (pair: Pair<RunQuery>): QueryComparison => {
    const query = compareQueries({
      before: pair.before && readFacts(first, pair.before.scope),
      after: pair.after && readFacts(second, pair.after.scope),
    });
    return { ...query, settings: query.settings.filter((change) => !includes(settings, change)) };
  };
  return { before, after, pairs, settings, compare };
}

/** Each run gives one finding for each of its problems. */
export function pairProblems<T extends Finding>(
  before: readonly T[],
  after: readonly T[],
  isOneJob: boolean,
): Pair<T>[] {
  return pairUp(before, after, [
    ({ fingerprint }) => fingerprint,
    // A fingerprint depends on the job's name, so runs of two different jobs are matched by rule and place.
    ({ rule, place }) => (isOneJob ? undefined : [rule, place.keys, place.tables].join('|')),
  ]);
}
