/** Runs the rules on one subject: a query, or the application. */
import { messageOf } from '../base/user-error.js';
import type { ApplicationFacts } from '../model/application-facts.js';
import type { QueryFacts } from '../model/facts.js';
import { worstOfEachProblem, type Finding, type Verdict } from '../model/finding.js';
import { toFinding, type Subject } from './findings/to-finding.js';
import { rulesFor, type RuleConfig } from './rule-config.js';
import type { AnyRule, Diagnosis, Rule } from './rule.js';

export function analyzeQuery(query: QueryFacts, config: RuleConfig, rules?: readonly AnyRule[]): Verdict {
  const hasBegun = query.jobs.length > 0 || query.stages.length > 0 || query.error !== null;
  const results = (hasBegun ? rulesFor(query.job, config, rules) : []).flatMap(([rule, thresholds]) =>
    rule.subject === 'query' ? run(rule, query, thresholds) : [],
  );
  return verdictOf(results, { job: query.job, query: query.id, ms: query.ms });
}

export function analyzeApplication(
  application: ApplicationFacts,
  config: RuleConfig,
  rules?: readonly AnyRule[],
): Verdict {
  const results = rulesFor(application.job, config, rules).flatMap(([rule, thresholds]) =>
    rule.subject === 'application' ? run(rule, application, thresholds) : [],
  );
  return verdictOf(results, {
    job: application.job,
    query: null,
    // Only a finding needs it, and for a running application it takes a pass over the whole run.
    get ms() {
      return application.ms;
    },
  });
}

interface Result {
  readonly rule: Pick<AnyRule, 'name' | 'yieldsTo'>;
  readonly diagnoses: readonly Diagnosis[];
  /** Why the rule could not check all of its subject. */
  readonly lack: string | undefined;
}

function run<Facts>(rule: Rule<Facts>, facts: Facts, thresholds: Readonly<Record<string, number>>): Result {
  try {
    const unmet = rule.needs.flatMap(({ essential, lack }) => {
      const reason = lack(facts);
      return reason === undefined ? [] : { essential, reason };
    });
    const blocking = unmet.find(({ essential }) => essential);
    if (blocking) return { rule, diagnoses: [], lack: blocking.reason };
    return { rule, diagnoses: rule.check(facts, thresholds), lack: unmet[0]?.reason };
  } catch (error) {
    // A rule that trips on one odd query must stop neither the other rules nor the stream that carried it.
    return {
      rule,
      diagnoses: [],
      lack: `the rule failed, which is a bug in shufflewatch (${messageOf(error)})`,
    };
  }
}

/** One root cause is one finding: the spill and the slow task of a skewed stage are its symptoms. */
function verdictOf(results: readonly Result[], subject: Subject): Verdict {
  const all = results.flatMap(({ rule, diagnoses }) =>
    diagnoses.map((diagnosis) => ({ rule, diagnosis, finding: toFinding(rule.name, subject, diagnosis) })),
  );
  const fingerprints = new Map<string, string>();
  for (const { rule, diagnosis, finding } of all)
    for (const stage of [diagnosis.stage, ...(diagnosis.alsoIn ?? [])])
      fingerprints.set(`${rule.name} ${stage}`, finding.fingerprint);

  const findings = all.map(({ rule, finding }): Finding => {
    const [explainedBy] =
      rule.yieldsTo?.flatMap((name) => fingerprints.get(`${name} ${finding.stage}`) ?? []) ?? [];
    return explainedBy === undefined ? finding : { ...finding, explainedBy };
  });
  return {
    findings: worstOfEachProblem(findings.filter(({ explainedBy }) => explainedBy === undefined)),
    explained: worstOfEachProblem(findings.filter(({ explainedBy }) => explainedBy !== undefined)),
    unchecked: results.flatMap(({ rule, lack }) =>
      lack === undefined ? [] : { rule: rule.name, reason: lack },
    ),
  };
}
