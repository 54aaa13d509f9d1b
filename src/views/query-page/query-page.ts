/** One query with the data of its charts. */
import { readFacts } from '../../history/facts/query.js';
import { amountsByQuery } from '../../history/ledger/costs.js';
import { openFindingsAbout } from '../../history/runs/findings.js';
import { nameOfScope, type StoredRun } from '../../history/scope.js';
import { tallyFindings } from '../../model/findings/cost.js';
import { originOfQuery } from '../../model/findings/origin.js';
import { isForeign } from '../../spark/plan/kinds.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { readFailedAttempts } from '../failures/attempts.js';
import { isoTime } from '../iso-time.js';
import { pageOf, ranked } from '../lists/listing.js';
import { readInnerScopes, readOuterQuery } from '../lists/nesting.js';
import { readQueryLine } from '../lists/queries.js';
import { stageLineReader } from '../lists/stage-line.js';
import { sortStages } from '../lists/stages.js';
import { readRunContext } from '../runs/context.js';
import { withMoney } from '../runs/priced.js';
import { findQuery, type ListedQuery } from '../runs/queries.js';
import type { QueryDetail, QueryPage } from '../schemas/pages/run-parts.js';
import { readPlanGraph } from './plan-graph.js';
import { shufflesOf } from './shuffles.js';
import { readTaskSizes } from './task-sizes.js';
import { readTimeline } from './timeline.js';

const MAX_ROWS = 10;

export function readQueryPage(stored: StoredRun, id: string): QueryPage {
  const [run, query] = [readRunContext(stored), findQuery(stored, id)];
  return {
    run,
    query: readQueryDetail(stored, query),
    failedAttempts: readFailedAttempts(stored, { query: query.scope }),
    findings: withMoney(tallyFindings(openFindingsAbout(stored, query.scope)), run),
  };
}

export function readQueryDetail(stored: StoredRun, query: ListedQuery): QueryDetail {
  const { store, run } = stored;
  const facts = readFacts(stored, query.scope);
  const stagesWithFindings = new Set(openFindingsAbout(stored, query.scope).map(({ stage }) => stage));
  const plans = store.get<Pick<QueryDetail, 'initialPlan' | 'finalPlan'>>(
    'SELECT initial_plan AS initialPlan, final_plan AS finalPlan FROM sw_queries WHERE run = ? AND query_id = ?',
    run,
    query.scope,
  );
  return {
    ...readQueryLine(stored, query),
    startedAt: isoTime(query.startedAt),
    description: facts.description,
    origin: originOfQuery(facts),
    error: facts.error,
    vendorPlan: facts.plan !== undefined && nodesOf(facts.plan).some(isForeign),
    outerQuery: readOuterQuery(stored, query.scope),
    innerQueries: readInnerQueries(stored, query),
    stages: pageOf(
      sortStages(stored, 'cost', query.scope),
      { page: 1, size: MAX_ROWS },
      stageLineReader(stored),
    ),
    timeline: readTimeline(stored, query, facts, stagesWithFindings),
    taskSizes: readTaskSizes(stored, facts.stages, stagesWithFindings),
    shuffles: shufflesOf(facts),
    graph: readPlanGraph(stored, query.scope, facts),
    initialPlan: plans?.initialPlan ?? null,
    finalPlan: plans?.finalPlan ?? null,
  };
}

function readInnerQueries(stored: StoredRun, { scope }: ListedQuery): QueryDetail['innerQueries'] {
  const inner = readInnerScopes(stored, scope);
  const costs = inner.length > 1 ? amountsByQuery(stored, 'cost') : undefined;
  return pageOf(
    ranked(inner, (each) => costs?.get(each)),
    { page: 1, size: MAX_ROWS },
    (each) => readQueryLine(stored, findQuery(stored, nameOfScope(each))),
  );
}
