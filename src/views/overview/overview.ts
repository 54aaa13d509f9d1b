/** What the front page shows: the jobs of a period, by the time that they waste. */
import { sum } from '../../base/statistics.js';
import { DAY_MS, HOUR_MS } from '../../base/time-spans.js';
import { readBill } from '../../history/money/bill.js';
import { storedPriceList } from '../../history/money/rates.js';
import type { Store } from '../../history/store.js';
import { totalWaste } from '../../model/findings/cost.js';
import { totalAmount } from '../../model/money.js';
import { isoTime } from '../iso-time.js';
import { JOBS_PER_PAGE } from '../paging.js';
import { readHeadlines, readRunLine } from '../runs/line.js';
import type { JobLine, Overview, OverviewFilter } from '../schemas/overview.js';

type JobTotals = Omit<JobLine, 'costliest' | 'latest' | 'monthly'>;

/** A whole run counts if it ended in the period or is still running. */
const IN_PERIOD = `(coalesce(ended_at, started_at, 0) >= ? OR (ended_at IS NULL AND
  run IN (SELECT run FROM sw_arrivals INDEXED BY sw_open_arrivals WHERE state = 'open')))`;

/** Grouping in the order of the index avoids a sort. */
const JOB_TOTALS = `
  SELECT job, count(*) AS runs, count(w.run) AS runsWithFindings,
    total(core_ms) AS wastedCoreMs, total(wall_ms) AS wastedWallMs,
    sum(coalesce(core_ms, 0) / ${HOUR_MS}.0 * held_core_hour) AS wastedMoney, count(held_core_hour) AS pricedRuns
  FROM sw_runs INDEXED BY sw_runs_by_job LEFT JOIN sw_waste w USING (run) LEFT JOIN sw_rates USING (run)
  WHERE ${IN_PERIOD} AND instr(lower(job), lower(?))
  GROUP BY job ORDER BY wastedCoreMs DESC, wastedWallMs DESC, runsWithFindings DESC, job`;

export function readOverview(store: Store, filter: OverviewFilter, now: number): Overview {
  const { days, search, page } = filter;
  // The period ends with the newest run, so that a history of old logs does not look empty.
  const newest = store.get<{ at: number | null }>(
    'SELECT max(started_at) AS at FROM sw_runs WHERE started_at <= ?',
    now,
  );
  const since = days === 'all' ? -Infinity : (newest?.at ?? now) - days * DAY_MS;
  const jobs = store.many<JobTotals>(JOB_TOTALS, since, search);
  const shown = jobs.slice((page - 1) * JOBS_PER_PAGE, page * JOBS_PER_PAGE);
  return {
    ...filter,
    since: isoTime(since),
    runs: sum(jobs.map((job) => job.runs)),
    runsWithFindings: sum(jobs.map((job) => job.runsWithFindings)),
    ...totalWaste(jobs),
    currency: storedPriceList(store)?.currency ?? null,
    wastedMoney: totalAmount(jobs.map((job) => job.wastedMoney)),
    pricedRuns: sum(jobs.map((job) => job.pricedRuns)),
    jobs: { count: jobs.length, shown: shown.map((job) => readJobLine(store, job, since)) },
  };
}

function readJobLine(store: Store, totals: JobTotals, since: number): JobLine {
  const worst = store.get<{ run: number; fingerprint: string }>(
    `SELECT run, fingerprint, max(started_at) FROM sw_runs INDEXED BY sw_runs_by_job
       CROSS JOIN sw_problems USING (run)
     WHERE job = ? AND ${IN_PERIOD} AND queries > 0
     GROUP BY fingerprint ORDER BY total(core_ms) DESC, total(wall_ms) DESC, count(*) DESC LIMIT 1`,
    totals.job,
    since,
  );
  const latest = store.get<{ run: number }>(
    'SELECT run FROM sw_runs WHERE job = ? ORDER BY started_at DESC LIMIT 1',
    totals.job,
  );
  if (!latest) throw new Error('A job was counted, but has no run');
  const ended = store.get<{ run: number }>(
    'SELECT run FROM sw_runs WHERE job = ? AND ended_at NOT NULL ORDER BY started_at DESC LIMIT 1',
    totals.job,
  );
  const headlines = worst ? readHeadlines({ store, run: worst.run }) : [];
  return {
    ...totals,
    monthly: ended ? readBill({ store, run: ended.run }).monthly : null,
    costliest: headlines.find(({ fingerprint }) => fingerprint === worst?.fingerprint) ?? null,
    latest: readRunLine({ store, run: latest.run }),
  };
}
