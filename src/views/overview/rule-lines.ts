import { RULES } from '../../analyzers/rules/index.js';
import { SAVED_AMOUNTS } from '../savings/savings.js';
import type { RuleLine } from '../schemas/overview.js';
import { WITH_RATES, type Selection } from './selection.js';
import { WASTED_AMOUNTS } from './totals.js';

const NOTHING = {
  jobs: 0,
  runs: 0,
  wastedCoreMs: 0,
  wastedWallMs: 0,
  wastedMoney: null,
  savedCoreMs: 0,
  savedMoney: null,
};

/** A rule whose problems have all been fixed has savings and no findings, and is listed too. */
export function readRuleLines({ store, runs, savings, parameters }: Selection): RuleLine[] {
  type Row = Partial<RuleLine> & Pick<RuleLine, 'rule'>;
  const wasted = store.all<Row>(
    `SELECT rule, count(DISTINCT job) AS jobs, count(*) AS runs, ${WASTED_AMOUNTS}
     FROM sw_rule_waste w INDEXED BY sw_waste_by_rule
       CROSS JOIN sw_runs r INDEXED BY sw_run_listing ON r.run = w.run ${WITH_RATES}
     WHERE ${runs} ${parameters.rule === null ? '' : 'AND rule = @rule'} GROUP BY rule`,
    parameters,
  );
  const saved = store.all<Row>(
    `SELECT rule, ${SAVED_AMOUNTS} FROM sw_savings INDEXED BY sw_savings_by_job WHERE ${savings} GROUP BY rule`,
    parameters,
  );
  const lines = new Map<string, RuleLine>();
  for (const { rule, ...figures } of [...wasted, ...saved]) {
    const description = RULES.find(({ name }) => name === rule)?.description ?? null;
    lines.set(rule, { rule, description, ...NOTHING, ...lines.get(rule), ...figures });
  }
  return [...lines.values()];
}
