/** Runs the rules on one subject of a stored run, and stores their verdict. */
import { withAttempts } from '../analyzers/advice/attempts.js';
import { analyzeApplication, analyzeQuery } from '../analyzers/analyze.js';
import { identityOfQuery, seriesEntryOf } from '../analyzers/compare/series.js';
import { settle } from '../analyzers/conflicts/settle.js';
import { withPrice } from '../analyzers/findings/to-finding.js';
import { Account, type RunFacts } from '../analyzers/ledger/account.js';
import { operatorCostsOf } from '../analyzers/operators/costs.js';
import { trafficOf } from '../analyzers/query/traffic.js';
import { partitioningsOf } from '../analyzers/replay/partitioning.js';
import type { RuleConfig } from '../analyzers/rule-config.js';
import type { AnyRule } from '../analyzers/rule.js';
import { readApplicationFacts } from '../history/facts/application.js';
import { storeIdentity } from '../history/facts/identities.js';
import { storePartitionings } from '../history/facts/partitionings.js';
import { readFacts } from '../history/facts/query.js';
import { storeStageWork } from '../history/facts/stage-work.js';
import { storeTiming } from '../history/facts/timings.js';
import { storeLedger } from '../history/ledger/ledgers.js';
import { notePrice, readClaims, type StoredClaim } from '../history/runs/claims.js';
import { openFindingsOfScope, storeFinding, storeVerdict, withdrawIfOpen } from '../history/runs/findings.js';
import { storeOperators } from '../history/runs/operators.js';
import { countProblems, problemsBeforeRulings } from '../history/runs/problems.js';
import { sizeOfAccount, sizeOfQuery } from '../history/runs/review-pauses.js';
import { storeRulings } from '../history/runs/rulings.js';
import { overridesOf, settingsOfRun } from '../history/runs/settings.js';
import { attemptsAt } from '../history/runs/verifications.js';
import { storeTraffic } from '../history/savings/workloads.js';
import { APPLICATION_SCOPE, type StoredRun } from '../history/scope.js';
import type { Price } from '../model/account/claim.js';
import type { QueryFacts } from '../model/facts/query-facts.js';
import type { Finding } from '../model/findings/finding.js';
import type { Verdict } from '../model/findings/verdict.js';
import { closeBooksIfLong, settleClosedClaims } from './books.js';
import { chartIfLarge } from './core-charts.js';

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
  storeTraffic(stored, scope, trafficOf(query));
  storeTiming(stored, scope, seriesEntryOf(query));
  storePartitionings(stored, partitioningsOf(query));
  storeStageWork(stored, query);
  // A finding can point at a command that has no stage of its own.
  if (query.plan && query.stages.length + verdict.findings.length > 0)
    storeOperators(stored, scope, operatorCostsOf(query));
  return sizeOfQuery(query);
}

/**
 * Draws up the run's ledger, judges the application, and gives each finding of the run its cost and severity.
 * Returns the size of the work, and whether any finding may have changed.
 */
export function judgeApplication(
  stored: StoredRun,
  ruleSet: RuleSet,
  isLive: boolean,
): { size: number; changed: boolean } {
  let rowsRead = 0;
  const application = readApplicationFacts(stored, { onRead: (rows) => (rowsRead += rows) });
  const account = new Account(application);
  const settled = settleClosedClaims(stored);
  const queryClaims = readClaims(stored, 'queries');
  // A regression, or a function that is slow, names no sure fix. A cause in the application gets the saving before it does.
  const residual = queryClaims.filter(({ claim }) => claim.residual);
  let repriced = storePrices(stored, account.price(queryClaims.filter(({ claim }) => !claim.residual)));
  const hasFindings = storeApplicationVerdict(stored, account.facts(), ruleSet);
  repriced =
    storePrices(stored, account.price([...readClaims(stored, 'application'), ...residual])) || repriced;
  storeLedger(stored, account.books());
  chartIfLarge(stored, application, account.schedule, isLive);
  if (isLive) closeBooksIfLong(stored, application);
  return {
    size: sizeOfAccount(application.stageAttempts.length, rowsRead + queryClaims.length),
    changed: settled || repriced || hasFindings,
  };
}

/** Call it once the findings have their prices, which decide whose remedy wins. */
export function settleRemedies(stored: StoredRun): void {
  if (countProblems(stored) < 2) return;
  const settings = settingsOfRun(stored);
  const problems = problemsBeforeRulings(stored).map(({ tally, scope }) => ({
    finding: tally,
    settings:
      Object.keys(tally.remedy.settings).length > 0 ? settings.with(overridesOf(stored, scope)) : settings,
    neighbours: () =>
      scope === APPLICATION_SCOPE
        ? undefined
        : openFindingsOfScope(stored, scope).map(({ fingerprint }) => fingerprint),
  }));
  storeRulings(stored, settle(problems));
}

/** Returns whether any finding's price changed. */
function storePrices(stored: StoredRun, prices: ReadonlyMap<StoredClaim, Price>): boolean {
  let changed = false;
  for (const [claim, price] of prices) {
    const finding = notePrice(stored, claim, price);
    if (!finding) continue;
    const priced = withPrice(finding, price);
    if (priced) storeFinding(stored, claim.scope, priced);
    else withdrawIfOpen(stored, claim.scope, claim.fingerprint);
    changed = true;
  }
  return changed;
}

/** Returns whether the application has or had any finding. */
function storeApplicationVerdict(stored: StoredRun, run: RunFacts, { rules, config }: RuleSet): boolean {
  const verdict = analyzeApplication(run, config, rules);
  const earlier = openFindingsOfScope(stored, APPLICATION_SCOPE);
  const kept = findingsOfUncheckedRules(earlier, verdict);
  const keptClaims = readClaims(stored, 'application')
    .filter(({ fingerprint }) => kept.some((finding) => finding.fingerprint === fingerprint))
    .map(({ fingerprint, claim }) => [fingerprint, claim] as const);
  storeVerdict(stored, APPLICATION_SCOPE, {
    ...verdict,
    findings: [...withVerifications(stored, verdict, run), ...kept],
    claims: new Map([...(verdict.claims ?? []), ...keptClaims]),
  });
  return earlier.length + verdict.findings.length > 0;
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
