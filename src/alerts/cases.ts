import type { Finding } from '../model/finding.js';
import { problemsOf, type Problem } from '../model/report.js';
import { groupBy, sum } from '../model/statistics.js';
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

/** Takes findings worst first, and returns cases so. */
export function casesOf(findings: readonly Finding[]): Case[] {
  const byFingerprint = groupBy(findings, (finding) => finding.fingerprint);
  return problemsOf(findings).map((problem) => {
    const own = byFingerprint.get(problem.fingerprint);
    return {
      problem,
      coreMs: sum(own?.map((finding) => finding.cost?.coreMs ?? 0) ?? []),
      query: own?.[0].query ?? null,
    };
  });
}
