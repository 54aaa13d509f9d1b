import { createHash } from 'node:crypto';
import type { QueryFacts } from '../model/facts.js';
import { worstFirst, type Finding, type Unchecked, type Verdict } from '../model/finding.js';
import { withoutRunMarks } from '../model/job-identity.js';
import { groupBy } from '../base/statistics.js';
import { messageOf } from '../base/user-error.js';
import { isForeign, labelOf } from '../spark/plan/nodes.js';
import { nodesOf } from '../spark/plan/tree.js';
import { formsOf } from '../spark/settings/setting-forms.js';
import { rulesFor, type RuleConfig } from './rule-config.js';
import type { Diagnosis, Outcome, Rule } from './rule.js';
import { severityOf, stakeEvidence } from './findings/severity.js';

interface RuleDiagnosis {
  readonly rule: Rule;
  readonly diagnosis: Diagnosis;
}

export function analyzeQuery(query: QueryFacts, config: RuleConfig): Verdict {
  const diagnoses: RuleDiagnosis[] = [];
  const unchecked: Unchecked[] = [];
  if (query.jobs.length === 0 && query.stages.length === 0 && query.error === null)
    return { findings: [], unchecked };

  const blindness = blindnessOf(query);
  for (const [rule, thresholds] of rulesFor(query.job, config)) {
    const outcomes =
      rule.needsSparkPlan && blindness ? [{ because: blindness }] : check(rule, query, thresholds);
    for (const outcome of outcomes) {
      if ('because' in outcome) unchecked.push({ rule: rule.name, reason: outcome.because });
      else diagnoses.push({ rule, diagnosis: outcome });
    }
  }
  const findings = withoutSymptoms(diagnoses).map(({ rule, diagnosis }) => toFinding(rule, query, diagnosis));
  const worstOfEach = [...groupBy(findings.sort(worstFirst), (finding) => finding.fingerprint).values()];
  return { findings: worstOfEach.map(([worst]) => worst), unchecked };
}

/** One root cause is one finding: the spill and the slow task of a skewed stage are its symptoms. */
function withoutSymptoms(diagnoses: readonly RuleDiagnosis[]): RuleDiagnosis[] {
  const explained = new Set(
    diagnoses.flatMap(({ rule, diagnosis: { stage, alsoIn = [] } }) =>
      [stage, ...alsoIn].map((id) => `${rule.name} ${id}`),
    ),
  );
  return diagnoses.filter(
    ({ rule, diagnosis }) => !rule.yieldsTo?.some((cause) => explained.has(`${cause} ${diagnosis.stage}`)),
  );
}

/** A rule that trips on one odd query must not stop the stream that carried it, nor the other rules. */
function check(rule: Rule, query: QueryFacts, thresholds: Record<string, number>): Outcome[] {
  try {
    return rule.check(query, thresholds);
  } catch (error) {
    return [{ because: `the rule failed, which is a bug in shufflewatch (${messageOf(error)})` }];
  }
}

function blindnessOf({ id, plan }: QueryFacts): string | undefined {
  if (!plan) return id === null ? undefined : 'the plan is missing';
  const foreign = nodesOf(plan).find(isForeign);
  return foreign && `the plan has operators that are not Spark's own, such as ${labelOf(foreign)}`;
}

function toFinding(rule: Rule, query: QueryFacts, diagnosis: Diagnosis): Finding {
  const { cause, stage, summary, place, impact, evidence, histogram = [], remedy } = diagnosis;
  const cost = impact.kind === 'waste' ? impact.cost : null;
  return {
    rule: rule.name,
    cause,
    severity: severityOf(impact, query.ms),
    fingerprint: fingerprintOf(rule, query, diagnosis),
    query: query.id,
    stage,
    summary,
    place,
    cost: cost && { ...cost, wallMs: Math.round(cost.wallMs), coreMs: Math.round(cost.coreMs) },
    evidence: { ...evidence, ...stakeEvidence(impact) },
    histogram,
    remedy: {
      text: remedy.text,
      settings: remedy.settings ?? {},
      forms: formsOf(remedy.settings ?? {}),
      code: remedy.code ?? null,
      prediction: remedy.prediction ?? null,
    },
  };
}

/** Leaves out what moves between runs of one job: sizes, ids, dates, line numbers, and the join strategy. */
function fingerprintOf(rule: Rule, query: QueryFacts, { identity, place }: Diagnosis): string {
  const names = [...place.keys, ...place.tables.toSorted()];
  const parts = identity ?? (names.length > 0 ? names : [place.callSite?.replace(/:\d+$/, '') ?? '']);
  return createHash('sha256')
    .update(JSON.stringify([query.job, rule.name, ...parts.map(withoutRunMarks)]))
    .digest('hex')
    .slice(0, 12);
}
