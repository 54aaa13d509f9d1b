import type { QueryFacts, StageFacts } from '../../model/facts.js';
import type { Cost, Figure, Severity } from '../../model/finding.js';
import { sum } from '../../base/statistics.js';
import { MINUTE_MS } from '../../base/time-spans.js';
import { measured } from './figures.js';

export type Impact =
  /** Time that a fix could win back. */
  | { readonly kind: 'waste'; readonly cost: Cost; readonly stageMs: number; readonly shareOfWork: number }
  /** Time spent in the affected part of the query, of which no saving is claimed. */
  | { readonly kind: 'exposure'; readonly ms: number; readonly touched: readonly StageFacts[] }
  /** A risk that the rule has rated itself. */
  | { readonly kind: 'rated'; readonly severity: Severity; readonly touched: readonly StageFacts[] }
  | { readonly kind: 'failure' };

export const FAILURE: Impact = { kind: 'failure' };

/** Stands in for a cost when alerts are weighed. The history sums it up by its name. */
export function stakeEvidence(impact: Impact): { touchedCoreMs?: Figure } {
  if (!('touched' in impact)) return {};
  const coreMs = sum([...new Set(impact.touched)].map(({ profile }) => profile.coreMs));
  return { touchedCoreMs: measured('Core time of the stages involved', coreMs, 'ms') };
}

/** Core time lost in one stage, whose tasks ran side by side. */
export function wasteIn(
  query: QueryFacts,
  stage: StageFacts,
  coreMs: number,
  { upperBound, shareOfWork = 0 }: { upperBound: boolean; shareOfWork?: number },
): Impact {
  const share = Math.min(1, coreMs / Math.max(stage.profile.coreMs, 1));
  const wallMs = Math.min(stage.ms, query.ms) * share;
  return {
    kind: 'waste',
    cost: { wallMs, coreMs: stage.profile.coreMs * share, upperBound },
    stageMs: stage.ms,
    shareOfWork,
  };
}

/** docs/rules/README.md gives the reasons for these figures. */
export function severityOf(impact: Impact, queryMs: number): Severity {
  switch (impact.kind) {
    case 'failure':
      return 'critical';
    case 'rated':
      return impact.severity;
    case 'exposure':
      return impact.ms / queryMs >= 0.25 ? 'warning' : 'info';
    case 'waste': {
      const { wallMs, coreMs } = impact.cost;
      const share = wallMs / queryMs;
      if (share >= 0.5 && wallMs >= 10 * MINUTE_MS) return 'critical';
      // Short tasks are timed too noisily to go by the clock alone, so bytes or task counts can dominate too.
      const dominates = share >= 0.25 || (impact.shareOfWork >= 0.25 && impact.stageMs / queryMs >= 0.1);
      const costly = share >= 0.05 && (wallMs >= MINUTE_MS || coreMs >= 10 * MINUTE_MS);
      return dominates || costly ? 'warning' : 'info';
    }
  }
}
