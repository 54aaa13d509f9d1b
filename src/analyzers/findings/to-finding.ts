/** Derives a finding's severity, cost and fingerprint from a rule's diagnosis. */
import { createHash } from 'node:crypto';
import type { Finding } from '../../model/finding.js';
import { withoutRunMarks } from '../../model/job-identity.js';
import { formsOf } from '../../spark/settings/setting-forms.js';
import type { Diagnosis } from '../rule.js';
import { severityOf, stakeEvidence } from './severity.js';

/** The query or the application that a rule judged. */
export interface Subject {
  readonly job: string;
  readonly query: number | null;
  readonly ms: number;
}

export function toFinding(rule: string, subject: Subject, diagnosis: Diagnosis): Finding {
  const { cause, stage, summary, place, impact, evidence, histogram = [], remedy } = diagnosis;
  const cost = impact.kind === 'waste' ? impact.cost : null;
  return {
    rule,
    cause,
    severity: severityOf(impact, subject.ms),
    fingerprint: fingerprintOf(rule, subject.job, diagnosis),
    query: subject.query,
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

/** Leaves out what changes between runs of one job: sizes, ids, dates, line numbers, and the join strategy. */
function fingerprintOf(rule: string, job: string, { identity, place }: Diagnosis): string {
  const names = [...place.keys, ...place.tables.toSorted()];
  const parts = identity ?? (names.length > 0 ? names : [place.callSite?.replace(/:\d+$/, '') ?? '']);
  return createHash('sha256')
    .update(JSON.stringify([job, rule, ...parts.map(withoutRunMarks)]))
    .digest('hex')
    .slice(0, 12);
}
