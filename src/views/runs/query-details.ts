/** One query in full, or a stretch of a run's queries. They read no task rows. */
import { querySummaryOf, totalsOf } from '../../analyzers/compare/summary.js';
import { readFacts } from '../../history/facts/query.js';
import { readOperators } from '../../history/runs/operators.js';
import { queryTextOf } from '../../history/runs/run-info.js';
import { queryOfScope, type StoredRun } from '../../history/scope.js';
import type { QuerySummary, QueryTotals } from '../../model/comparison.js';
import type { OperatorCost } from '../../model/facts/operator-cost.js';
import { findQuery, type ListedQuery } from './queries.js';

export interface QueryDetails extends QuerySummary {
  readonly error: string | null;
  /** In the order of the plan, with parents first. */
  readonly operators: readonly OperatorCost[];
}

/** @param id An execution id, or such as `job-3` for a Spark job outside SQL. */
export function readQueryDetails(stored: StoredRun, id: string): QueryDetails {
  const listed = findQuery(stored, id);
  const query = queryOfScope(listed.scope);
  return {
    ...querySummaryOf(readFacts(stored, listed.scope)),
    error: queryTextOf(stored, query)?.error ?? null,
    operators: query === null ? [] : readOperators(stored, query),
  };
}

export const readQueryTotals = (stored: StoredRun, { scope }: ListedQuery): QueryTotals =>
  totalsOf(readFacts(stored, scope));
