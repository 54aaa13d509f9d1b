/**
 * A CTE is computed for each use, but one with a random function must give every use the same draws. Those depend
 * on how its rows are partitioned, which depends on the columns and rows that are asked of it. So, as on Spark,
 * each use reads it through a shuffle. No rule reaches past that shuffle, so that all are equal and one runs.
 */
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { type CteUses, inputsOf, type LogicalPlan, transformUp } from '../../plan.js';
import { expressionsOf } from '../../plan-expressions.js';

const hasRandom = (plan: LogicalPlan): boolean =>
  !expressionsOf(plan).every(isDeterministic) || inputsOf(plan).some(hasRandom);

export function useOfCte(child: LogicalPlan, cte: CteUses): LogicalPlan {
  cte.count++;
  return hasRandom(child) ? { kind: 'repartition', child, method: 'hash', keys: [], cte } : child;
}

/** Only once the whole statement is resolved is it known which CTEs have one use, and need no shuffle. */
export function inlineLoneCtes(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) =>
    plan.kind === 'repartition' && plan.cte?.count === 1 ? plan.child : plan,
  );
}
