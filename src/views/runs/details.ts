/** One run in full. Only the errors and executors of failed attempts come from task rows, which retention removes. */
import { messagesOfRun } from '../../alerts/store/summaries.js';
import { querySummaryOf } from '../../analyzers/compare/summary.js';
import { readFacts } from '../../history/facts/query.js';
import { settingsOfRun } from '../../history/runs/settings.js';
import type { StoredRun } from '../../history/scope.js';
import { originOfQuery } from '../../model/findings/origin.js';
import { readFailures } from '../failures/failures.js';
import type { RunDetails } from '../schemas/run-details.js';
import { readBreakdown } from './breakdown.js';
import { readCostliestOperators } from './operators.js';
import { listQueries, type ListedQuery } from './queries.js';
import { readRunSummary } from './summary.js';

const OPERATORS_SHOWN = 5;

/** Shows the `limit` longest queries. A query that has not ended counts as the longest. */
export function readRunDetails(stored: StoredRun, limit: number): RunDetails {
  const queries = listQueries(stored).filter(({ isTrivial }) => !isTrivial);
  const lengthOf = ({ status, ms }: ListedQuery): number =>
    status === 'unfinished' ? Number.MAX_SAFE_INTEGER : ms;
  const longest = new Set(queries.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, limit));
  const shown = queries.filter((query) => longest.has(query));
  const facts = shown.map(({ scope }) => readFacts(stored, scope));
  const summary = readRunSummary(stored);
  return {
    applications: [summary],
    failures: readFailures(stored, 'summary'),
    breakdown: readBreakdown(stored, summary.ledger),
    settings: settingsOfRun(stored).properties,
    queries: facts.map(querySummaryOf),
    origins: facts.map((query) => originOfQuery(query)),
    operators: shown.flatMap(({ scope }) => readCostliestOperators(stored, scope, OPERATORS_SHOWN)),
    omittedQueries: queries.length - longest.size,
    alerts: messagesOfRun(stored),
  };
}
