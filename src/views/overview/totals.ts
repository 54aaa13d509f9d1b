/** One pass adds up the runs of each job and owner. The totals by job, by owner and in all are sums of those. */
import { SAVED_AMOUNTS } from '../savings/savings.js';
import type { PeriodTotals } from '../schemas/overview.js';
import { HELD, inMoney, WITH_LEDGERS, WITH_RATES, type Selection } from './selection.js';

/** The part of a job's totals that falls to one owner. Runs and savings have parts of their own. */
export interface Part extends Partial<PeriodTotals> {
  readonly job: string;
  readonly owner: string | null;
}

const NOTHING: PeriodTotals = {
  runs: 0,
  runsWithFindings: 0,
  failedRuns: 0,
  pricedRuns: 0,
  runsWithLedger: 0,
  heldCoreMs: null,
  heldMoney: null,
  wastedCoreMs: 0,
  wastedWallMs: 0,
  wastedMoney: null,
  savedCoreMs: 0,
  savedMoney: null,
  wastedOfHeldCoreMs: 0,
};
const FIELDS = Object.keys(NOTHING) as (keyof PeriodTotals)[];

/** Needs a table of waste as `w`, and `WITH_RATES`. */
export const WASTED_AMOUNTS = `total(w.core_ms) AS wastedCoreMs, total(w.wall_ms) AS wastedWallMs,
  sum(${inMoney('coalesce(w.core_ms, 0)')}) AS wastedMoney`;

/** Both queries group in the order of their index, which avoids a sort. */
export function readParts({ store, runs, savings, parameters }: Selection): Part[] {
  const waste = parameters.rule === null ? 'sw_waste w ON' : 'sw_rule_waste w ON w.rule = @rule AND';
  const ofRuns = store.many<Part>(
    `SELECT owner, job, count(*) AS runs, count(w.run) AS runsWithFindings, sum(has_failed) AS failedRuns,
       count(p.run) AS pricedRuns, count(l.run) AS runsWithLedger,
       sum(${HELD}) AS heldCoreMs, sum(${inMoney(HELD)}) AS heldMoney,
       ${WASTED_AMOUNTS}, total(w.core_ms) FILTER (WHERE l.run NOT NULL) AS wastedOfHeldCoreMs
     FROM sw_runs r INDEXED BY sw_runs_by_owner LEFT JOIN ${waste} w.run = r.run ${WITH_LEDGERS} ${WITH_RATES}
     WHERE ${runs} GROUP BY owner, job`,
    parameters,
  );
  const ofSavings = store.many<Part>(
    `SELECT job, owner, ${SAVED_AMOUNTS} FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings} GROUP BY job, owner`,
    parameters,
  );
  return ofRuns.concat(ofSavings);
}

/** An amount stays null unless some part has it. */
export function totalOf(parts: readonly Part[]): PeriodTotals {
  const total = { ...NOTHING };
  for (const part of parts) {
    for (const field of FIELDS) {
      const value = part[field];
      if (typeof value === 'number') total[field] = (total[field] ?? 0) + value;
    }
  }
  return total;
}
