/** What a report file holds: the run's page, and the costliest of everything that the server has on other pages. */
import type { StoredRun } from '../../history/scope.js';
import { readFailures } from '../failures/failures.js';
import { readExecutorList } from '../lists/executors.js';
import { readQueryLine, sortQueries } from '../lists/queries.js';
import { stageLineReader } from '../lists/stage-line.js';
import { sortStages } from '../lists/stages.js';
import type { ShortList } from '../paging.js';
import { readQueryDetail } from '../query-page/query-page.js';
import { listQueries } from '../runs/queries.js';
import type { Failures } from '../schemas/failures.js';
import type { ExecutorList, QueryList, StageList } from '../schemas/pages/run-lists.js';
import type { RunPage } from '../schemas/pages/run-page.js';
import { readRunPage } from './run-page.js';

export interface RunReport
  extends
    Pick<QueryList, 'queries'>,
    Pick<StageList, 'stages'>,
    Pick<ExecutorList, 'executors' | 'prunedTasks'> {
  /** Its `details` are in order of importance, and may be more than a file has room for. */
  readonly run: RunPage;
  /** All of them. */
  readonly failures: Failures;
}

const MAX_ROWS = 200;
const MAX_CHARTED_FAILURES = 5;
const MAX_CHARTED = 20;

/** @param queryId The one query to chart, instead of those that matter most. */
export function readRunReport(stored: StoredRun, queryId?: string): RunReport {
  const page = readRunPage(stored, { query: queryId });
  const queries = sortQueries(stored, listQueries(stored), 'cost');
  const failed = queries.filter(({ status }) => status === 'failed');
  const toChart = [...new Set([...failed.slice(0, MAX_CHARTED_FAILURES), ...queries])]
    .filter(
      ({ id, isTrivial }) =>
        queryId === undefined && !isTrivial && !page.details.some((query) => query.id === id),
    )
    .slice(0, MAX_CHARTED - page.details.length);
  const run = {
    ...page,
    details: [...page.details, ...toChart.map((query) => readQueryDetail(stored, query))],
  };

  const named = namedIn(run);
  for (const { id } of failed.slice(0, MAX_ROWS)) named.queries.add(id);
  const { executors, prunedTasks } = readExecutorList(
    stored,
    { sort: 'cost', search: '', page: 1 },
    Infinity,
  );
  return {
    run,
    failures: readFailures(stored, 'all'),
    queries: costliestAnd(
      queries,
      ({ id }) => named.queries.has(id),
      (query) => readQueryLine(stored, query),
    ),
    stages: costliestAnd(sortStages(stored, 'cost'), (id) => named.stages.has(id), stageLineReader(stored)),
    executors: costliestAnd(
      executors.shown,
      ({ removal }) => removal === 'lost',
      (executor) => executor,
    ),
    prunedTasks,
  };
}

/** The queries and stages that the run's page speaks of, so that its links lead somewhere. */
function namedIn({ details, failures, problemKinds, breakdown, costliestOperators }: RunPage): {
  queries: Set<string>;
  stages: Set<number | null>;
} {
  const places = [
    ...problemKinds.flatMap(({ problems }) => problems.shown),
    ...breakdown.flatMap(({ parts, queries }) => [
      ...parts,
      ...queries.map(({ query }) => ({ query, stage: null })),
    ]),
    ...costliestOperators,
    ...failures.endings.map(({ query, stage, stoppedStage }) => ({ query, stage: stage ?? stoppedStage })),
    ...failures.attempts.groups.shown.flatMap(({ stages }) =>
      stages.shown.map((stage) => ({ query: null, stage })),
    ),
  ];
  return {
    queries: new Set([
      ...details.flatMap(({ id, outerQuery }) => [id, outerQuery ?? id]),
      ...places.map(({ query }) => String(query)),
    ]),
    stages: new Set(places.map(({ stage }) => stage)),
  };
}

function costliestAnd<Item, Line>(
  costliestFirst: readonly Item[],
  isWanted: (item: Item) => boolean,
  lineOf: (item: Item) => Line,
): ShortList<Line> {
  const wanted = costliestFirst
    .slice(MAX_ROWS)
    .filter(isWanted)
    .slice(0, 2 * MAX_ROWS);
  return {
    count: costliestFirst.length,
    shown: [...costliestFirst.slice(0, MAX_ROWS), ...wanted].map(lineOf),
  };
}
