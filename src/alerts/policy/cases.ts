import { wasteOfProblem, type WeighedTally } from '../../model/cost.js';
import { problemOf, type Problem } from '../../model/report.js';
import type { Route } from '../config.js';

/** One problem of one run, to be decided on. */
export interface Case {
  readonly problem: Problem;
  /** Its cost over all the queries that it struck. */
  readonly coreMs: number;
  /** What the cost floor and routes weigh it by, which is more than zero even where it claims no cost. */
  readonly coreMsAtStake: number;
  /** The one that it struck worst. */
  readonly query: number | null;
}

export interface RoutedCase extends Case {
  readonly route: Route;
}

export function casesOf(tallies: readonly WeighedTally[]): Case[] {
  return tallies.map((tally) => ({
    problem: problemOf(tally),
    coreMs: wasteOfProblem(tally).wastedCoreMs,
    coreMsAtStake: tally.coreMsAtStake,
    query: tally.query,
  }));
}
