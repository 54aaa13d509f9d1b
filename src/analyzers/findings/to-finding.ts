/** Derives a finding's severity, cost and fingerprint from a rule's diagnosis. */
import type { Finding } from '../../model/finding.js';
import { fingerprintOf, partsOfPlace } from '../../model/fingerprint.js';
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
    fingerprint: fingerprintOf(subject.job, rule, diagnosis.identity ?? partsOfPlace(place)),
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
