/** One run in full, and two runs side by side. Neither reads task rows, so both outlast their retention. */
import { compareQueries, marksOf, pairQueries, type QueryMarks } from '../../analyzers/compare/compare.js';
import { digestOf } from '../../analyzers/compare/digest.js';
import { mapPair, pairUp } from '../../analyzers/compare/pair-up.js';
import { settingChanges } from '../../analyzers/compare/setting-changes.js';
import { readFacts } from '../../history/facts/query.js';
import { alertsOfRun, settingsOfRun, workingScopes } from '../../history/runs/run-details.js';
import { summarizeRun } from '../../history/runs/runs.js';
import type { StoredRun } from '../../history/scope.js';
import type { QueryComparison, RunComparison, RunDetails, SettingChange } from '../../model/comparison.js';
import type { Finding } from '../../model/finding.js';
import type { RunSummary } from '../../model/run.js';
import { groupBy } from '../../base/statistics.js';

/** Of its queries, the `limit` longest. One that has not ended counts as longest of all. */
export function detailsOf(rows: StoredRun, limit: number): RunDetails {
  const scopes = workingScopes(rows);
  const endless = Number.MAX_SAFE_INTEGER;
  const longest = new Set(scopes.toSorted((a, b) => (b.ms ?? endless) - (a.ms ?? endless)).slice(0, limit));
  return {
    settings: settingsOfRun(rows).properties,
    queries: scopes.filter((each) => longest.has(each)).map(({ scope }) => digestOf(readFacts(rows, scope))),
    omittedQueries: scopes.length - longest.size,
    alerts: alertsOfRun(rows),
  };
}

export function compareRuns(earlier: StoredRun, later: StoredRun): RunComparison {
  const [before, after] = [summarizeRun(earlier), summarizeRun(later)];
  // Facts are read twice, so that a run of thousands of queries never has all its plans in memory.
  const queriesOf = (rows: StoredRun): (QueryMarks & { rows: StoredRun; scope: number })[] =>
    workingScopes(rows).map(({ scope }) => ({ rows, scope, ...marksOf(readFacts(rows, scope)) }));
  const queries = pairQueries(queriesOf(earlier), queriesOf(later)).map((pair) =>
    compareQueries(mapPair(pair, ({ rows, scope }) => readFacts(rows, scope))),
  );
  const settings = withSharedChanges(settingChanges(settingsOfRun(earlier), settingsOfRun(later)), queries);
  return {
    before,
    after,
    settings,
    queries: queries.map((query) => ({
      ...query,
      settings: query.settings.filter((change) => !includes(settings, change)),
    })),
    findings: pairUp(problemsIn(before), problemsIn(after), [
      ({ fingerprint }) => fingerprint,
      // A fingerprint holds the job's name, and the runs may be of two jobs.
      ({ rule, place }) =>
        before.job === after.job ? undefined : [rule, place.keys, place.tables].join('|'),
    ]),
  };
}

/** A SET at the top of a job changes every query alike, and is told once. */
function withSharedChanges(
  own: readonly SettingChange[],
  queries: readonly QueryComparison[],
): SettingChange[] {
  const inBoth = queries.filter(({ before, after }) => before && after);
  const shared = (inBoth[0]?.settings ?? []).filter((change) =>
    inBoth.every(({ settings }) => includes(settings, change)),
  );
  return [...own.filter(({ key }) => !shared.some((change) => change.key === key)), ...shared];
}

function includes(changes: readonly SettingChange[], { key, before, after }: SettingChange): boolean {
  return changes.some((other) => other.key === key && other.before === before && other.after === after);
}

function problemsIn({ findings }: RunSummary): Finding[] {
  return [...groupBy(findings, ({ fingerprint }) => fingerprint).values()].map(([worst]) => worst);
}
