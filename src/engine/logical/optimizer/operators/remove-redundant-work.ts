/** Drops the outer joins and the DISTINCTs that cannot change the result. Columns are already pruned. */
import {
  aggregatesIn,
  equivalent,
  type Expression,
  inline,
  readsOnly,
  valuesOf,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { joinKeys } from '../../join-keys.js';
import { type LogicalPlan, outputOf, project, transformUp } from '../../plan.js';

export function removeRedundantWork(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    if (plan.kind === 'project')
      return { ...plan, child: withoutUnusedJoin(plan.child, valuesOf(plan.columns), false) };
    if (plan.kind !== 'aggregate') return plan;

    const calls = valuesOf(plan.columns).flatMap(aggregatesIn);
    if (calls.length === 0 && plan.keys.length > 0 && isUniqueOn(plan.child, plan.keys))
      return project(plan.child, plan.columns);
    const ignoresDuplicates = calls.every(
      ({ name, distinct }) => distinct || name === 'min' || name === 'max',
    );
    return ignoresDuplicates ? { ...plan, child: withDuplicates(plan.child) } : plan;
  });
}

/** Removes DISTINCTs below an operator whose result does not depend on duplicate rows. */
function withDuplicates(plan: LogicalPlan): LogicalPlan {
  if (plan.kind !== 'project' && plan.kind !== 'aggregate') return plan;
  const values = valuesOf(plan.columns);
  if (!values.every(isDeterministic)) return plan;
  if (plan.kind === 'project') return { ...plan, child: withoutUnusedJoin(plan.child, values, true) };
  return plan.keys.length > 0 && values.flatMap(aggregatesIn).length === 0
    ? project(plan.child, plan.columns)
    : plan;
}

function withoutUnusedJoin(
  plan: LogicalPlan,
  reads: readonly Expression[],
  ignoresDuplicates: boolean,
): LogicalPlan {
  if (plan.kind !== 'join' || (plan.type !== 'LeftOuter' && plan.type !== 'RightOuter')) return plan;
  const [kept, other] =
    plan.type === 'LeftOuter' ? (['left', 'right'] as const) : (['right', 'left'] as const);
  const columns = outputOf(plan[kept]);
  if (!reads.every((read) => readsOnly(read, columns))) return plan;
  return ignoresDuplicates || isUniqueOn(plan[other], joinKeys(plan).keys[other]) ? plan[kept] : plan;
}

/** Whether no two rows agree in all of `keys`. */
export function isUniqueOn(plan: LogicalPlan, keys: readonly Expression[]): boolean {
  if (plan.kind === 'filter' || plan.kind === 'sort' || plan.kind === 'limit')
    return isUniqueOn(plan.child, keys);
  if (plan.kind === 'join')
    return (plan.type === 'LeftSemi' || plan.type === 'LeftAnti') && isUniqueOn(plan.left, keys);
  if (plan.kind !== 'project' && plan.kind !== 'aggregate') return false;
  const below = keys.map((key) => inline(key, plan.columns)).filter(({ kind }) => kind === 'attribute');
  if (plan.kind === 'project') return isUniqueOn(plan.child, below);
  return plan.keys.every((groupKey) => below.some((key) => equivalent(key, groupKey)));
}
