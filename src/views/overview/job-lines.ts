import { readBill } from '../../history/money/bill.js';
import { readHeadlines, readRunLine } from '../runs/line.js';
import type { Headline } from '../schemas/finding.js';
import type { JobLine } from '../schemas/pages/overview.js';
import type { Selection } from './selection.js';
import type { JobTotals } from './totals.js';

export function readJobLine(selection: Selection, totals: JobTotals): JobLine {
  const { store } = selection;
  const latestRun = (condition: string): number | undefined =>
    store.get<{ run: number }>(
      `SELECT run FROM sw_runs WHERE job = ? AND ${condition} ORDER BY started_at DESC LIMIT 1`,
      totals.job,
    )?.run;
  const [latest, ended] = [latestRun('true'), latestRun('ended_at NOT NULL')];
  if (latest === undefined) throw new Error('A job was listed, but has no run');
  return {
    ...totals,
    monthly: ended === undefined ? null : readBill({ store, run: ended }).monthly,
    costliest: readCostliest(selection, totals.job),
    latest: readRunLine({ store, run: latest }),
  };
}

function readCostliest({ store, runs, parameters }: Selection, job: string): Headline | null {
  // With one max(), SQLite takes `run` from the row that has it.
  const worst = store.get<{ run: number; fingerprint: string }>(
    `SELECT run, fingerprint FROM (
       SELECT r.run, fingerprint, max(started_at), total(core_ms) AS coreMs, total(wall_ms) AS wallMs, count(*) AS runs
       FROM sw_runs r INDEXED BY sw_runs_by_job CROSS JOIN sw_problems USING (run)
       WHERE job = @job AND ${runs} AND queries > 0 GROUP BY fingerprint) problem
     WHERE @rule IS NULL OR @rule = (SELECT finding ->> 'rule' FROM sw_findings INDEXED BY sw_worst_findings
       WHERE run = problem.run AND fingerprint = problem.fingerprint AND status = 'open')
     ORDER BY coreMs DESC, wallMs DESC, runs DESC LIMIT 1`,
    { ...parameters, job },
  );
  if (!worst) return null;
  return (
    readHeadlines({ store, run: worst.run }).find(({ fingerprint }) => fingerprint === worst.fingerprint) ??
    null
  );
}
