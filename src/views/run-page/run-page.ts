/** What a run's page shows. Every list has a limit, and says how much it leaves out. */
import { maxBy } from '../../base/statistics.js';
import { readLedger } from '../../history/ledger/ledgers.js';
import { readBill } from '../../history/money/bill.js';
import { readWaste, talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import type { Finding } from '../../model/findings/finding.js';
import { readFailures } from '../failures/failures.js';
import { countExecutors } from '../lists/executors.js';
import { ranked } from '../lists/listing.js';
import { kindsOf } from '../lists/problems.js';
import { shortList } from '../paging.js';
import { readQueryDetail } from '../query-page/query-page.js';
import { readBreakdown } from '../runs/breakdown.js';
import { readRunCounts, readRunHeading, readWarnings } from '../runs/heading.js';
import { readPreviousRun } from '../runs/previous-run.js';
import { withMoney } from '../runs/priced.js';
import { barOf, findQuery, listQueries, type ListedQuery } from '../runs/queries.js';
import type { RunPage } from '../schemas/pages/run-page.js';
import { inOrder } from '../spans.js';
import { readCores } from './cores.js';
import { readCostliest } from './costliest.js';

const MAX_FINDINGS = 30;
const MAX_WARNINGS = 20;
const MAX_QUERIES = 30;
const MAX_DETAILS = 4;
const MAX_PLACES = 10;
/** A query that takes less than this share of the longest query's time says little about the run. */
const MINOR_SHARE = 0.05;

interface Charted {
  /** The one query to show in detail, instead of those that matter most. */
  readonly query?: string;
  /** How many of those to show. */
  readonly most?: number;
}

export function readRunPage(stored: StoredRun, { query, most = MAX_DETAILS }: Charted = {}): RunPage {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- the pages do not name the user
  const { user, ...heading } = readRunHeading(stored);
  const bill = readBill(stored);
  const problems = withMoney(talliesOf(stored), bill);
  const all = listQueries(stored);
  const important = byImportance(
    all.filter(({ isTrivial }) => !isTrivial),
    problems,
    heading.outcome === 'failed',
  );
  const detailed = query === undefined ? notableOf(important).slice(0, most) : [findQuery(stored, query)];

  const { tasks, stages } = readRunCounts(stored);
  const { ledger, unexplained } = readLedger(stored);
  return {
    ...heading,
    ledger,
    unexplained,
    failures: readFailures(stored, 'summary', heading.outcome),
    breakdown: readBreakdown(stored, ledger),
    ...readCores(stored),
    previousRunId: readPreviousRun(stored),
    tasks,
    stages,
    executors: countExecutors(stored),
    ...readWaste(stored),
    ...bill,
    coreMs: readCoreMs(stored),
    warnings: readWarnings(stored).slice(0, MAX_WARNINGS),
    findings: shortList(problems, MAX_FINDINGS),
    problemKinds: kindsOf(problems, bill.price, MAX_PLACES),
    ...readCostliest(stored, all, stages),
    queries: { count: important.length, shown: inOrder(important.slice(0, MAX_QUERIES)).map(barOf) },
    details: detailed.map((each) => readQueryDetail(stored, each)),
  };
}

/**
 * First the query of each problem's worst finding, then other queries with findings, failed queries, and the longest.
 * In a run that failed, the failed queries come before all others.
 */
function byImportance(
  queries: readonly ListedQuery[],
  problems: readonly Finding[],
  runFailed: boolean,
): ListedQuery[] {
  const ranks = new Map(
    problems.map(({ query }, rank) => [query, problems.length - rank] as const).reverse(),
  );
  const ofFailure = runFailed ? 4 * (problems.length + 1) : 1;
  const weight = ({ scope, status, hasFindings }: ListedQuery): number =>
    4 * (ranks.get(scope) ?? 0) + 2 * Number(hasFindings) + ofFailure * Number(status === 'failed');
  return ranked(
    queries.toSorted((a, b) => b.ms - a.ms),
    weight,
  );
}

/** The queries that went wrong or took a real part of the time, in the order given. */
function notableOf(queries: readonly ListedQuery[]): ListedQuery[] {
  const longest = maxBy(queries, ({ ms }) => ms)?.ms ?? 0;
  return queries.filter(
    ({ hasFindings, status, ms }) => hasFindings || status !== 'succeeded' || ms >= MINOR_SHARE * longest,
  );
}

function readCoreMs({ store, run }: StoredRun): number | null {
  const sql = `SELECT sum(profile ->> 'coreMs') FROM sw_stages INDEXED BY sw_stage_listing
    WHERE run = ? AND profile ->> 'tasks' > 0`;
  return store.column<number | null>(sql, run)[0] ?? null;
}
