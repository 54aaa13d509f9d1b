/** The ledger by query and by stage. Whatever lies in the closed part of a ledger has no cost here. */
import { LINES, type Holding } from '../../model/account/ledger.js';
import { plainJobOfScope, queryOfScope, type StoredRun } from '../scope.js';
import { amountIn, columnOf, holdingOf, SUMS, type Measure, type Sums } from './columns.js';

const OF_QUERIES = `FROM sw_ledger_entries e WHERE run = @run AND coalesce(query_id, job_id) NOT NULL`;
/** Where the log lacks a query's start, the gap before it is entered under the query's first job. */
const KEY = `coalesce(query_id, (SELECT scope FROM sw_jobs WHERE run = e.run AND job_id = e.job_id), -1 - job_id), phase = 'between-queries'`;
const FIGURES = ['call_site', ...LINES.map(columnOf)];
const NEW_FIGURES = FIGURES.map((column) => `excluded.${column}`).join();

/** Call it once the entries are stored. It writes only the sums that have changed. */
export function storeQueryCosts({ store, run }: StoredRun, { lostEntries }: { lostEntries: boolean }): void {
  store.run(
    `INSERT INTO sw_query_costs (run, scope, is_gap, ${FIGURES.join()})
     SELECT run, ${KEY}, max(call_site), ${SUMS} ${OF_QUERIES} GROUP BY 2, 3
     ON CONFLICT DO UPDATE SET (${FIGURES.join()}) = (${NEW_FIGURES}) WHERE (${FIGURES.join()}) IS NOT (${NEW_FIGURES})`,
    { run },
  );
  if (!lostEntries) return;
  store.run(
    `DELETE FROM sw_query_costs WHERE run = @run AND (scope, is_gap) IN (
       SELECT scope, is_gap FROM sw_query_costs WHERE run = @run EXCEPT SELECT ${KEY} ${OF_QUERIES})`,
    { run },
  );
}

interface Cost {
  /** The line of the job's own code. */
  readonly callSite: string | null;
  readonly holding: Holding | null;
}

export function readQueryCost(
  { store, run }: StoredRun,
  scope: number,
): Cost & { readonly gapBefore: Holding | null } {
  const rows = store.all<Sums & { isGap: number; callSite: string | null }>(
    `SELECT is_gap AS isGap, call_site AS callSite, ${SUMS} FROM sw_query_costs WHERE run = ? AND scope = ? GROUP BY is_gap`,
    ...[run, scope],
  );
  const [own, gap] = [0, 1].map((isGap) => rows.find((row) => row.isGap === isGap));
  return { callSite: own?.callSite ?? null, holding: holdingOf(own), gapBefore: holdingOf(gap) };
}

/** By scope. A line counts the gap before a query too, so that a line's queries add up to it. */
export function amountsByQuery({ store, run }: StoredRun, measure: Measure): Map<number, number> {
  return store.pairs(
    `SELECT scope, sum(${amountIn(measure)}) FROM sw_query_costs
     WHERE run = ? ${measure === 'cost' ? 'AND NOT is_gap' : ''} GROUP BY scope`,
    run,
  );
}

/** By scope. */
export function callSitesByQuery({ store, run }: StoredRun): Map<number, string> {
  const sql =
    'SELECT scope, call_site FROM sw_query_costs WHERE run = ? AND NOT is_gap AND call_site NOT NULL';
  return store.pairs(sql, run);
}

/** An entry's key begins with its phase and its ids, so these are ranges of the primary key. */
const KEY_BEGINS = "key > @start || ',' AND key < @start || '-'";

export function readStageCost(
  { store, run }: StoredRun,
  stage: { readonly id: number; readonly scope: number | null; readonly job: number | null },
): Cost {
  const { id, scope, job } = stage;
  const start = ['stage', scope === null ? null : queryOfScope(scope), job, id].join();
  const row = store.get<Sums & Pick<Cost, 'callSite'>>(
    `SELECT max(call_site) AS callSite, ${SUMS} FROM sw_ledger_entries WHERE run = @run AND ${KEY_BEGINS}`,
    { run, start },
  );
  return { callSite: row?.callSite ?? null, holding: holdingOf(row) };
}

/** The ids of the stages that have entries, largest first over all their attempts. */
export function stagesByAmount({ store, run }: StoredRun, measure: Measure, scope?: number): number[] {
  const ids = scope === undefined ? [] : scope >= 0 ? [scope] : [null, plainJobOfScope(scope)];
  return store.column(
    `SELECT stage_id FROM sw_ledger_entries WHERE run = @run AND ${KEY_BEGINS}
     GROUP BY stage_id ORDER BY sum(${amountIn(measure)}) DESC, stage_id`,
    { run, start: ['stage', ...ids].join() },
  );
}
