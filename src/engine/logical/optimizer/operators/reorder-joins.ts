/**
 * Spark's ReorderJoin. It keeps the order of a run of inner joins, except that the next table is the first
 * which some condition ties to those before it. `FROM a, b, c WHERE a.x = c.x AND b.y = c.y` joins a, c, b.
 */
import {
  type Attribute,
  conjuncts,
  type Expression,
  passThrough,
  readsOnly,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import type { JoinType } from '../../../sql/ast.js';
import { isInnerJoin } from '../../join-type.js';
import { join, type Logical, type LogicalPlan, mapInputs, outputOf, project } from '../../plan.js';

interface Item {
  readonly type: JoinType;
  readonly plan: LogicalPlan;
  readonly columns: readonly Attribute[];
}

export function reorderJoins(plan: LogicalPlan): LogicalPlan {
  if (!isFree(plan) || !isFree(plan.left)) return mapInputs(plan, reorderJoins);

  const waiting: Item[] = [];
  let conditions: Expression[] = [];
  let joined: LogicalPlan = plan;
  for (; isFree(joined); joined = joined.left) {
    waiting.unshift({ type: joined.type, plan: reorderJoins(joined.right), columns: outputOf(joined.right) });
    conditions.unshift(...conjuncts(joined.condition));
  }

  let result = reorderJoins(joined);
  let isMoved = false;
  while (waiting.length > 0) {
    const before = outputOf(result);
    const applicable = ({ columns }: Item): Expression[] =>
      conditions.filter((condition) => readsOnly(condition, [...before, ...columns]));
    const index = waiting.findIndex((item) =>
      applicable(item).some(
        (condition) => !readsOnly(condition, before) && !readsOnly(condition, item.columns),
      ),
    );
    const next = waiting.splice(Math.max(0, index), 1)[0]!;
    const on = applicable(next);
    conditions = conditions.filter((condition) => !on.includes(condition));
    result = join(result, next.type, next.plan, on);
    isMoved ||= index > 0;
  }
  return isMoved ? project(result, outputOf(plan).map(passThrough)) : result;
}

function isFree(plan: LogicalPlan): plan is Logical<'join'> & { type: 'Inner' | 'Cross' } {
  if (plan.kind !== 'join' || !isInnerJoin(plan.type) || plan.fromSubquery) return false;
  return !plan.hints.left && !plan.hints.right && conjuncts(plan.condition).every(isDeterministic);
}
