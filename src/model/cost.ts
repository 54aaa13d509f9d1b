/**
 * How the costs of findings add up: to a problem's cost and stake, and to a run's waste. This is the only place
 * that defines them. The history stores the results, and SQL only adds stored results across runs.
 */
import { groupBy, sum } from '../base/statistics.js';
import { worstFirst, type Finding } from './finding.js';

/** Sums over the findings of one problem. A finding can be added or taken out without reading the others. */
export interface Totals {
  /** The number of findings. A query has at most one finding of a problem. */
  readonly queries: number;
  /** The number of findings that claim a cost. */
  readonly costed: number;
  /** The number of findings whose cost is an upper bound. */
  readonly upperBounds: number;
  readonly wallMs: number;
  readonly coreMs: number;
  /** What the cost floor and routes go by: the cost or, for a finding that claims none, the core time of its stages. */
  readonly coreMsAtStake: number;
}

/** One problem of a run: its worst finding, with the cost of all the run's findings of that fingerprint. */
export interface Tally extends Finding, Pick<Totals, 'queries'> {}

/** A tally with the figure that alerts go by. */
export interface WeighedTally extends Tally, Pick<Totals, 'coreMsAtStake'> {}

/** The time that one or more problems cost. It is an estimate, and two findings can claim the same time. */
export interface Waste {
  readonly wastedCoreMs: number;
  readonly wastedWallMs: number;
}

export function totalsOf(findings: readonly Finding[]): Totals {
  const costs = findings.flatMap(({ cost }) => cost ?? []);
  return {
    queries: findings.length,
    costed: costs.length,
    upperBounds: costs.filter(({ upperBound }) => upperBound).length,
    wallMs: sum(costs.map(({ wallMs }) => wallMs)),
    coreMs: sum(costs.map(({ coreMs }) => coreMs)),
    coreMsAtStake: sum(findings.map(coreMsAtStakeOf)),
  };
}

function coreMsAtStakeOf({ cost, evidence }: Finding): number {
  return (cost?.coreMs ?? 0) + Number(evidence.touchedCoreMs?.value ?? 0);
}

export function tallyOf(worst: Finding, totals: Totals): WeighedTally {
  const { queries, costed, upperBounds, wallMs, coreMs, coreMsAtStake } = totals;
  const cost = costed > 0 ? { wallMs, coreMs, upperBound: upperBounds > 0 } : null;
  return { ...worst, cost, queries, coreMsAtStake };
}

/** One tally for each fingerprint among a run's findings, worst first. */
export function tallyFindings(findings: readonly Finding[]): WeighedTally[] {
  const problems = groupBy(findings.toSorted(worstFirst), ({ fingerprint }) => fingerprint);
  return [...problems.values()].map((group) => tallyOf(group[0], totalsOf(group))).sort(worstFirst);
}

export function wasteOfProblem({ cost }: Tally): Waste {
  return { wastedCoreMs: cost?.coreMs ?? 0, wastedWallMs: cost?.wallMs ?? 0 };
}

/** A regression mostly measures the same time as the run's other findings, so only the larger of the two sums counts. */
export function wasteOfRun(tallies: readonly Tally[]): Waste {
  const regressions = totalWaste(tallies.filter(({ rule }) => rule === 'regression').map(wasteOfProblem));
  const others = totalWaste(tallies.filter(({ rule }) => rule !== 'regression').map(wasteOfProblem));
  return {
    wastedCoreMs: Math.max(regressions.wastedCoreMs, others.wastedCoreMs),
    wastedWallMs: Math.max(regressions.wastedWallMs, others.wastedWallMs),
  };
}

export function totalWaste(parts: readonly Waste[]): Waste {
  return {
    wastedCoreMs: sum(parts.map((part) => part.wastedCoreMs)),
    wastedWallMs: sum(parts.map((part) => part.wastedWallMs)),
  };
}
