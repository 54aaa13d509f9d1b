import { worstFirst } from '../model/finding.js';
import { problemOf, type Problem, type Tally } from '../model/report.js';
import type { Route } from './alert-config.js';

/** One problem of one run, to be decided on. */
export interface Case {
  readonly problem: Problem;
  /** Over all the queries that it struck. */
  readonly coreMs: number;
  /** The one that it struck worst. */
  readonly query: number | null;
}

export interface RoutedCase extends Case {
  readonly route: Route;
}

/** Worst first. */
export function casesOf(tallies: readonly Tally[]): Case[] {
  return tallies
    .toSorted(worstFirst)
    .map((tally) => ({ problem: problemOf(tally), coreMs: tally.cost?.coreMs ?? 0, query: tally.query }));
}
