/**
 * A period's totals: in all, by job and by owner. SQL ranks the jobs too, since a history whose runs each have a name of
 * their own has as many jobs as runs.
 */
import { totalAmount } from '../../model/money.js';
import { JOBS_PER_PAGE } from '../paging.js';
import { SAVED_MONEY } from '../savings/savings.js';
import type { JobLine, OwnerLine, PeriodTotals } from '../schemas/pages/overview.js';
import type { OverviewSort } from './choices.js';
import { orderOf } from './ranking.js';
import { HELD, inMoney, WASTED, WITH_LEDGERS, WITH_RATES, type Selection } from './selection.js';

export type JobTotals = Omit<JobLine, 'costliest' | 'latest' | 'monthly'>;

/** What one run and one saving add to each total. */
const AMOUNTS: Readonly<Record<keyof PeriodTotals, readonly [ofRun: string, ofSaving: string]>> = {
  runs: ['1', '0'],
  runsWithFindings: ['w.run NOT NULL', '0'],
  failedRuns: ['has_failed', '0'],
  pricedRuns: ['p.run NOT NULL', '0'],
  runsWithLedger: ['l.run NOT NULL', '0'],
  heldCoreMs: [HELD, 'NULL'],
  heldMoney: [inMoney(HELD), 'NULL'],
  wastedCoreMs: [WASTED, '0'],
  wastedWallMs: ['w.wall_ms', '0'],
  wastedMoney: [inMoney(WASTED), 'NULL'],
  savedCoreMs: ['0', 'core_ms'],
  savedMoney: ['NULL', SAVED_MONEY],
  wastedOfHeldCoreMs: ['iif(l.run NOT NULL, w.core_ms, 0)', '0'],
};
const FIGURES = Object.keys(AMOUNTS);

const columns = (sqlOf: (amounts: readonly [string, string], name: string) => string): string =>
  Object.entries(AMOUNTS)
    .map(([name, amounts]) => `${sqlOf(amounts, name)} AS ${name}`)
    .join(', ');

/** A total that can be unknown stays null until something has it. The others start from 0. */
const canBeUnknown = (amounts: readonly string[]): boolean => amounts.includes('NULL');
const SUMS = columns((amounts, name) => `${canBeUnknown(amounts) ? 'sum' : 'total'}(${name})`);

/** Savings outlast runs, so a job can have savings and no run. It has no page, and is not listed. */
const IS_LISTED = 'EXISTS (SELECT 1 FROM sw_runs WHERE job = sw_savings.job)';

/** A subquery with a row for each saving, and one for the runs of each job and owner. In that order they need no sort. */
function entries({ runs, savings, parameters }: Selection): string {
  const waste = parameters.rule === null ? 'sw_waste w ON' : 'sw_rule_waste w ON w.rule = @rule AND';
  return `(SELECT job, owner, true AS isListed, ${columns(([ofRun]) => `sum(${ofRun})`)}
    FROM sw_runs r INDEXED BY sw_runs_by_owner LEFT JOIN ${waste} w.run = r.run ${WITH_LEDGERS} ${WITH_RATES}
    WHERE ${runs} GROUP BY owner, job
    UNION ALL SELECT job, owner, ${IS_LISTED}, ${columns(([, ofSaving]) => ofSaving)}
    FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings})`;
}

export function readTotal(selection: Selection): PeriodTotals {
  const sql = `SELECT ${SUMS} FROM ${entries(selection)}`;
  const total = selection.store.get<PeriodTotals>(sql, selection.parameters);
  if (!total) throw new Error('An aggregate always has a row');
  return total;
}

/** One page of jobs. It comes with the total of all, so that the front page reads each run once. */
export function readTotalsByJob(
  selection: Selection,
  sort: OverviewSort,
  page: number,
): { total: PeriodTotals; shown: JobTotals[] } {
  const rows = selection.store.all<PeriodTotals & { job: string; owners: string }>(
    `WITH jobs AS MATERIALIZED (
       SELECT job, json_group_array(DISTINCT owner) FILTER (WHERE owner NOT NULL) AS owners, isListed, ${SUMS}
       FROM ${entries(selection)} GROUP BY job)
     SELECT NULL AS job, NULL AS owners, ${SUMS} FROM jobs
     UNION ALL SELECT * FROM (
       SELECT job, owners, ${FIGURES.join(', ')} FROM jobs WHERE isListed
       ORDER BY ${orderOf(sort, 'job', FIGURES)} LIMIT @limit OFFSET @offset)`,
    { ...selection.parameters, limit: JOBS_PER_PAGE, offset: (page - 1) * JOBS_PER_PAGE },
  );
  const [first, ...lines] = rows;
  if (!first) throw new Error('An aggregate always has a row');
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- the row of the total has no names
  const { job, owners, ...total } = first;
  return { total, shown: lines.map((line) => ({ ...line, owners: JSON.parse(line.owners) as string[] })) };
}

export function readOwnerLines(selection: Selection, sort: OverviewSort): OwnerLine[] {
  return selection.store.many(
    `SELECT * FROM (
       SELECT owner, count(DISTINCT job) FILTER (WHERE isListed) AS jobs, ${SUMS}
       FROM ${entries(selection)} GROUP BY owner)
     ORDER BY ${orderOf(sort, 'owner', FIGURES)}`,
    selection.parameters,
  );
}

/** Every run and saving has one line, so these add up to the total without another pass over the runs. */
export function totalOfOwners(lines: readonly OwnerLine[]): PeriodTotals {
  const totals = Object.entries(AMOUNTS).map(([name, amounts]) => {
    const total = totalAmount(lines.map((line) => line[name as keyof PeriodTotals]));
    return [name, total ?? (canBeUnknown(amounts) ? null : 0)];
  });
  return Object.fromEntries(totals) as PeriodTotals;
}

export function countJobs({ store, runs, savings, parameters }: Selection): number {
  const sql = `SELECT count(DISTINCT job) FROM (
    SELECT job FROM sw_runs r INDEXED BY sw_runs_by_owner WHERE ${runs}
    UNION ALL SELECT job FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings} AND ${IS_LISTED})`;
  return store.column<number>(sql, parameters)[0] ?? 0;
}

export function readSavedByPrunedJobs({ store, savings, parameters }: Selection): number {
  const sql = `SELECT total(core_ms) FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings} AND NOT ${IS_LISTED}`;
  return store.column<number>(sql, parameters)[0] ?? 0;
}
