/** Runs the rules on one subject of a stored run, and stores their verdict. */
import { withAttempts } from '../analyzers/advice/attempts.js';
import { analyzeApplication, analyzeQuery } from '../analyzers/analyze.js';
import { identityOfQuery, seriesEntryOf } from '../analyzers/compare/series.js';
import type { RuleConfig } from '../analyzers/rule-config.js';
import type { AnyRule } from '../analyzers/rule.js';
import { readApplicationFacts } from '../history/facts/application.js';
import { storeIdentity } from '../history/facts/identities.js';
import { readFacts } from '../history/facts/query.js';
import { storeTiming } from '../history/facts/timings.js';
import { openFindingsOfScope, storeVerdict } from '../history/runs/findings.js';
import { sizeOfQuery, sizeOfRows } from '../history/runs/review-pauses.js';
import { attemptsAt } from '../history/runs/verifications.js';
import { APPLICATION_SCOPE, type StoredRun } from '../history/scope.js';
import type { QueryFacts } from '../model/facts.js';
import type { Finding, Verdict } from '../model/finding.js';

export interface RuleSet {
  readonly rules: readonly AnyRule[];
  readonly config: RuleConfig;
}

/** Returns the size of the work, for the pause that follows a review. */
export function judgeQuery(stored: StoredRun, scope: number, { rules, config }: RuleSet): number {
  const query = readFacts(stored, scope);
  const verdict = analyzeQuery(query, config, rules);
  storeVerdict(stored, scope, { ...verdict, findings: withVerifications(stored, verdict, query) });
  storeIdentity(stored, scope, identityOfQuery(query));
  storeTiming(stored, scope, seriesEntryOf(query));
  return sizeOfQuery(query);
}

/** Returns the size of the work, and whether the application has or had any finding. */
export function judgeApplication(
  stored: StoredRun,
  { rules, config }: RuleSet,
): { size: number; hasFindings: boolean } {
  let rowsRead = 0;
  const application = readApplicationFacts(stored, (rows) => (rowsRead += rows));
  const verdict = analyzeApplication(application, config, rules);
  const earlier = openFindingsOfScope(stored, APPLICATION_SCOPE);
  const findings = [
    ...withVerifications(stored, verdict, application),
    ...findingsOfUncheckedRules(earlier, verdict),
  ];
  storeVerdict(stored, APPLICATION_SCOPE, { ...verdict, findings });
  return { size: sizeOfRows(rowsRead), hasFindings: earlier.length + findings.length > 0 };
}

/** An earlier finding stays open when its rule can no longer check, as after retention has removed the tasks. */
function findingsOfUncheckedRules(
  earlier: readonly Finding[],
  { findings, explained, unchecked }: Verdict,
): Finding[] {
  const current = new Set([...findings, ...explained].map(({ fingerprint }) => fingerprint));
  return earlier.filter(
    ({ rule, fingerprint }) => !current.has(fingerprint) && unchecked.some((each) => each.rule === rule),
  );
}

function withVerifications(
  { store }: StoredRun,
  { findings }: Verdict,
  subject: Pick<QueryFacts, 'settings'>,
): Finding[] {
  return findings.map((finding) => withAttempts(finding, subject, attemptsAt(store, finding)));
}
