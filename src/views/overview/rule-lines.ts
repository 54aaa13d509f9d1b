import { RULES } from '../../analyzers/rules/index.js';
import { SAVED_MONEY } from '../savings/savings.js';
import type { RuleLine } from '../schemas/pages/overview.js';
import type { OverviewSort } from './choices.js';
import { orderOf } from './ranking.js';
import { inMoney, WASTED, WITH_RATES, type Selection } from './selection.js';

const FIGURES = ['runs', 'wastedCoreMs', 'wastedWallMs', 'wastedMoney', 'savedCoreMs', 'savedMoney'];

/** A rule whose problems have all been fixed has savings and no findings, and is listed too. */
export function readRuleLines(
  { store, runs, savings, parameters }: Selection,
  sort: OverviewSort,
): RuleLine[] {
  const lines = store.all<Omit<RuleLine, 'description'>>(
    `WITH wasted AS (
       SELECT rule, count(DISTINCT job) AS jobs, count(*) AS runs, total(w.core_ms) AS coreMs, total(w.wall_ms) AS wallMs,
         sum(${inMoney(WASTED)}) AS money
       FROM sw_rule_waste w INDEXED BY sw_waste_by_rule
         CROSS JOIN sw_runs r INDEXED BY sw_run_listing ON r.run = w.run ${WITH_RATES}
       WHERE ${runs} AND (@rule IS NULL OR rule = @rule) GROUP BY rule),
     saved AS (
       SELECT rule, total(core_ms) AS coreMs, sum(${SAVED_MONEY}) AS money
       FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings} GROUP BY rule)
     SELECT rule, coalesce(jobs, 0) AS jobs, coalesce(runs, 0) AS runs, coalesce(wasted.coreMs, 0) AS wastedCoreMs,
       coalesce(wallMs, 0) AS wastedWallMs, wasted.money AS wastedMoney,
       coalesce(saved.coreMs, 0) AS savedCoreMs, saved.money AS savedMoney
     FROM wasted FULL JOIN saved USING (rule) ORDER BY ${orderOf(sort, 'rule', FIGURES)}`,
    parameters,
  );
  return lines.map((line) => ({
    ...line,
    description: RULES.find(({ name }) => name === line.rule)?.description ?? null,
  }));
}
