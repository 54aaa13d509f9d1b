import { readBill } from '../../history/money/bill.js';
import { readRate } from '../../history/money/rates.js';
import { readWaste, talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { wasteOfProblem, type Tally } from '../../model/findings/cost.js';
import { amountOf, type Rate } from '../../model/money.js';
import type { Headline } from '../schemas/finding.js';
import type { RunLine } from '../schemas/run.js';
import { readRunHeading } from './heading.js';

export function readRunLine(stored: StoredRun): RunLine {
  const { runId, appId, job, startedAt, durationMs, outcome, complete, unchecked } = readRunHeading(stored);
  const tallies = talliesOf(stored);
  const bill = readBill(stored);
  const findings = tallies.map((tally) => headlineOf(tally, bill.price));
  return {
    runId,
    appId,
    job,
    startedAt,
    durationMs,
    outcome,
    complete,
    unchecked,
    ...readWaste(stored),
    ...bill,
    hasFailure: hasFailure(stored),
    findings,
  };
}

function hasFailure({ store, run }: StoredRun): boolean {
  const sql = `SELECT 1 FROM sw_queries INDEXED BY sw_failed_queries WHERE run = ? AND status = 'failed'
    UNION ALL SELECT 1 FROM sw_jobs INDEXED BY sw_failed_plain_jobs WHERE run = ? AND status = 'failed' AND scope < 0`;
  return store.get(sql, run, run) !== undefined;
}

export function readHeadlines(stored: StoredRun): Headline[] {
  const price = readRate(stored);
  return talliesOf(stored).map((tally) => headlineOf(tally, price));
}

function headlineOf(tally: Tally, price: Rate | null): Headline {
  const { fingerprint, rule, cause, severity } = tally;
  const waste = wasteOfProblem(tally);
  const wastedMoney = price && amountOf(waste.wastedCoreMs, price);
  return { fingerprint, rule, cause, severity, ...waste, wastedMoney };
}
