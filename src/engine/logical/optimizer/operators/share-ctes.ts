/**
 * A CTE is computed once for each use, but a CTE with a random function must give every use the same values. Those
 * values depend on how its rows are partitioned, which depends on the columns and rows that each use reads. So, as on
 * Spark, each use reads the CTE through a shuffle. No optimizer rule crosses that shuffle, so all its copies stay
 * equal and only one runs.
 */
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { expressionsOf } from '../../plan-expressions.js';
import { type CteUses, inputsOf, type LogicalPlan, transformUp } from '../../plan.js';

const hasRandom = (plan: LogicalPlan): boolean =>
  !expressionsOf(plan).every(isDeterministic) || inputsOf(plan).some(hasRandom);

export function useOfCte(child: LogicalPlan, cte: CteUses): LogicalPlan {
  cte.count++;
  return hasRandom(child) ? { kind: 'repartition', child, method: 'hash', keys: [], cte } : child;
}

/** A CTE with one use needs no shuffle, but the uses are known only once the whole statement is resolved. */
export function inlineLoneCtes(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) =>
    plan.kind === 'repartition' && plan.cte?.count === 1 ? plan.child : plan,
  );
}
