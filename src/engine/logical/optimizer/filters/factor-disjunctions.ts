/** Finds in an OR the conditions that every branch implies, as only those can be join keys or be pushed down. */
import { BOOLEAN } from '../../../data-type.js';
import {
  type Attribute,
  call,
  conjunction,
  conjuncts,
  type Expression,
  identityOf,
  readsOnly,
  references,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { type LogicalPlan, transformUp } from '../../plan.js';

/** `(a AND b) OR (a AND c)` becomes `a AND (b OR c)`. */
export function factorDisjunctions(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) =>
    (plan.kind === 'filter' || plan.kind === 'join') && plan.condition && isDeterministic(plan.condition)
      ? { ...plan, condition: conjunction(factor(plan.condition))! }
      : plan,
  );
}

function factor(condition: Expression): Expression[] {
  if (condition.kind !== 'call') return [condition];
  if (condition.name === 'and') return condition.args.flatMap(factor);
  const negated = condition.name === 'not' ? condition.args[0] : undefined;
  if (negated?.kind === 'call' && negated.name === 'not') return factor(negated.args[0]!);
  if (negated?.kind === 'call' && negated.name === 'or')
    return negated.args.flatMap((branch) => factor(call('not', BOOLEAN, branch)));
  if (condition.name !== 'or') return [condition];

  const branches = condition.args.map(
    (branch) => new Map(factor(branch).map((part) => [identityOf(part), part])),
  );
  const common = [...branches[0]!].filter(([identity]) => branches.every((branch) => branch.has(identity)));
  for (const branch of branches) for (const [identity] of common) branch.delete(identity);
  return [...common.map(([, part]) => part), ...anyOf(branches.map((branch) => [...branch.values()]))];
}

/** Returns no condition if some branch has none, and so always holds. */
function anyOf(branches: readonly Expression[][]): Expression[] {
  if (branches.some(({ length }) => length === 0)) return [];
  return [call('or', BOOLEAN, ...branches.map((branch) => conjunction(branch)!))];
}

/**
 * The part of a condition that reads only the given columns: for `a`, `(a = 1 AND b = 2) OR a = 3` implies `a = 1 OR
 * a = 3`.
 */
export function demandsOn(condition: Expression, columns: readonly Attribute[]): Expression[] {
  return conjuncts(condition).flatMap((part) => {
    if (readsOnly(part, columns)) return references(part).length > 0 ? [part] : [];
    if (part.kind !== 'call' || part.name !== 'or') return [];
    return anyOf(part.args.map((branch) => demandsOn(branch, columns)));
  });
}
