import { totalWaste } from '../../model/findings/cost.js';
import { isShell } from '../../model/identity/job-identity.js';
import { amountOf, type Bill, type Monthly, type Rate } from '../../model/money.js';
import { FEWEST_RUNS, isByChance, MONTH_MS, runsPerMonthOf, type RecentRuns } from '../../model/pace.js';
import { readWasteByRule } from '../runs/problems.js';
import type { StoredRun } from '../scope.js';
import { readRate } from './rates.js';

/** What a run cost, and what it and a month of runs like it waste. */
export function readBill(stored: StoredRun): Bill {
  const price = readRate(stored);
  const held = stored.store.get<{ ms: number }>(
    "SELECT ledger ->> 'heldCoreMs' AS ms FROM sw_ledgers WHERE run = ?",
    stored.run,
  );
  const wastes = readWasteByRule(stored);
  const recurring = wastes.filter(({ rule }) => !isByChance(rule));
  return {
    price,
    cost: price && held ? amountOf(held.ms, price) : null,
    wastedMoney: price && amountOf(totalWaste(wastes).wastedCoreMs, price),
    monthly: readMonthly(stored, totalWaste(recurring).wastedCoreMs, price),
  };
}

/** Goes by the job's runs in the month up to this one, or by its last three. A run that has not ended is no measure. */
function readMonthly({ store, run }: StoredRun, coreMs: number, price: Rate | null): Monthly | null {
  if (coreMs <= 0) return null;
  const recent = store.get<RecentRuns & { job: string }>(
    `SELECT r.job, count(*) AS runs, r.started_at - min(earlier.started_at) AS spanMs
     FROM sw_runs r CROSS JOIN sw_runs earlier INDEXED BY sw_runs_by_job
     WHERE r.run = ? AND r.ended_at NOT NULL AND earlier.job = r.job AND earlier.started_at <= r.started_at
       AND earlier.started_at >= min(r.started_at - ?, coalesce((
         SELECT started_at FROM sw_runs WHERE job = r.job AND started_at <= r.started_at
         ORDER BY started_at DESC LIMIT 1 OFFSET ?), r.started_at))`,
    ...[run, MONTH_MS, FEWEST_RUNS - 1],
  );
  const runs = recent && runsPerMonthOf(recent);
  if (!recent || runs === undefined || isShell(recent.job)) return null;
  return { runs, wastedCoreMs: runs * coreMs, wastedMoney: price && amountOf(runs * coreMs, price) };
}
