import { ratio, sum } from '../../base/statistics.js';
import { MINUTE_MS } from '../../base/time-spans.js';
import type { StageAttempt } from '../../model/application-facts.js';
import type { QueryFacts, StageFacts } from '../../model/facts.js';
import type { Cost, Figure, Severity } from '../../model/finding.js';
import { measured } from './figures.js';

/** What a problem costs or risks. The runner derives a finding's severity and cost from this. */
export type Impact =
  /** Time that a fix could save. */
  | {
      readonly kind: 'waste';
      readonly cost: Cost;
      /** The wall-clock time of the stages that have the problem. */
      readonly stageMs: number;
      /** The problem's share of the bytes, tasks or core time of those stages, if the rule knows it. */
      readonly shareOfWork?: number;
    }
  /** Time spent in the affected part of the query or application. The rule does not claim that a fix saves it. */
  | { readonly kind: 'exposure'; readonly ms: number; readonly touched: Touched }
  /** A risk, whose severity the rule has chosen itself. */
  | { readonly kind: 'rated'; readonly severity: Severity; readonly touched: Touched }
  | { readonly kind: 'failure' };

/** The stages of a query, or the stage attempts of an application, that have the problem. */
type Touched = readonly Pick<StageAttempt, 'profile'>[];

export const FAILURE: Impact = { kind: 'failure' };

/** Alerts weigh a finding that has no cost by this figure. The history's SQL reads it by the key `touchedCoreMs`. */
export function stakeEvidence(impact: Impact): { touchedCoreMs?: Figure } {
  const touched = 'touched' in impact ? [...new Set(impact.touched)] : [];
  // An attempt that is still running has no profile.
  const times = touched.flatMap(({ profile }) => profile?.coreMs ?? []);
  if (times.length === 0) return {};
  return { touchedCoreMs: measured('Core time of the stages involved', sum(times), 'ms') };
}

/** Core time lost in one stage. Its tasks ran in parallel, so the stage lost the same share of its wall-clock time. */
export function wasteIn(
  query: QueryFacts,
  stage: StageFacts,
  coreMs: number,
  { upperBound, shareOfWork }: { upperBound: boolean; shareOfWork?: number },
): Impact {
  // A stage that used no core time lost none.
  const share = Math.min(1, ratio(coreMs, stage.profile.coreMs) ?? 0);
  const wallMs = Math.min(stage.ms, query.ms) * share;
  return {
    kind: 'waste',
    cost: { wallMs, coreMs: stage.profile.coreMs * share, upperBound },
    stageMs: stage.ms,
    shareOfWork,
  };
}

/** `subjectMs` is the time of the query or application. docs/rules/README.md explains the limits. */
export function severityOf(impact: Impact, subjectMs: number): Severity {
  const takesAtLeast = (share: number, ms: number): boolean => subjectMs > 0 && ms >= subjectMs * share;
  switch (impact.kind) {
    case 'failure':
      return 'critical';
    case 'rated':
      return impact.severity;
    case 'exposure':
      return takesAtLeast(0.25, impact.ms) ? 'warning' : 'info';
    case 'waste': {
      const { cost, stageMs, shareOfWork } = impact;
      if (takesAtLeast(0.5, cost.wallMs) && cost.wallMs >= 10 * MINUTE_MS) return 'critical';
      const dominatesTime = takesAtLeast(0.25, cost.wallMs);
      // The times of short tasks are noisy, so a large share of the bytes or tasks counts too.
      const dominatesWork = shareOfWork !== undefined && shareOfWork >= 0.25 && takesAtLeast(0.1, stageMs);
      const isCostly =
        takesAtLeast(0.05, cost.wallMs) && (cost.wallMs >= MINUTE_MS || cost.coreMs >= 10 * MINUTE_MS);
      return dominatesTime || dominatesWork || isCostly ? 'warning' : 'info';
    }
  }
}
