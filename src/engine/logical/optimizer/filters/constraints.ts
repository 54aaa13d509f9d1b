/** The conditions that are known to hold in every row of a plan. */
import { SIDES } from '../../../../spark/plan/joins.js';
import { BOOLEAN, type DataType, isFloating, isNested } from '../../../data-type.js';
import {
  type Attribute,
  call,
  conjuncts,
  type Expression,
  identityOf,
  inline,
  type Named,
  readsOnly,
  references,
  rewrite,
  withoutDuplicates,
} from '../../../expressions/expression.js';
import { isPure } from '../../../expressions/functions/catalog.js';
import { isInnerJoin, isPadded } from '../../join-type.js';
import type { Translate } from '../../plan-expressions.js';
import { type LogicalPlan, outputOf } from '../../plan.js';
import { nullRejected } from './narrow-outer-join.js';

/**
 * Dropping constraints only makes a plan slower, and without a limit a long chain of joins could make the list huge.
 */
const MAX_CONSTRAINTS = 200;

const known = new WeakMap<LogicalPlan, readonly Expression[]>();

export function constraintsOf(plan: LogicalPlan): readonly Expression[] {
  const remembered = known.get(plan);
  if (remembered) return remembered;
  const output = outputOf(plan);
  const visible = gather(plan).filter((constraint) => readsOnly(constraint, output));
  const constraints = withoutDuplicates(visible).slice(0, MAX_CONSTRAINTS);
  known.set(plan, constraints);
  return constraints;
}

function gather(plan: LogicalPlan): readonly Expression[] {
  switch (plan.kind) {
    case 'filter':
      return implications(constraintsOf(plan.child), plan.condition);
    case 'project':
    case 'aggregate':
      return underNewNames(constraintsOf(plan.child), plan.columns);
    case 'join': {
      const sides = SIDES.filter((side) => !isPadded(plan.type, side));
      const below = sides.flatMap((side) => constraintsOf(plan[side]));
      return isInnerJoin(plan.type) || plan.type === 'LeftSemi' ? implications(below, plan.condition) : below;
    }
    default:
      return 'child' in plan && plan.kind !== 'expand' ? constraintsOf(plan.child) : [];
  }
}

function underNewNames(constraints: readonly Expression[], columns: readonly Named[]): Expression[] {
  if (constraints.length === 0) return [];
  const renamer = (chosen: readonly Named[]): Translate => {
    const names = new Map(chosen.map(({ value, attribute }) => [identityOf(value), attribute]));
    return (constraint) => rewrite(constraint, (node) => names.get(identityOf(node)));
  };
  // After `SELECT id AS k, id % 2 AS v`, what held of `id % 2` holds of `k % 2` and of `v`.
  const byColumn = renamer(columns.filter(({ value }) => value.kind === 'attribute'));
  const byValue = renamer(columns.filter(({ value }) => value.kind !== 'literal'));
  return constraints.flatMap((constraint) => [constraint, byColumn(constraint), byValue(constraint)]);
}

/** The conditions that follow from both: `a = b AND a > 5` implies that `b > 5`, and that neither is NULL. */
export function implications(
  constraints: readonly Expression[],
  condition: Expression | undefined,
): Expression[] {
  // A copy of a UDF would be called with values that the query never gave it.
  const parts = conjuncts(condition).filter(isPure);
  const notNull = parts.flatMap(nullRejected).filter(({ nullable }) => nullable);
  const facts = [...notNull.map((column) => call('isnotnull', BOOLEAN, column)), ...parts, ...constraints];

  const peers = equalColumns(facts);
  const carried = facts.flatMap((fact) => {
    const [attribute, other] = withoutDuplicates(references(fact));
    if (!attribute || other || (fact.kind === 'call' && fact.name === 'isnotnull')) return [];
    return (peers.get(attribute.id) ?? []).map((value) => inline(fact, [{ attribute, value }]));
  });
  return withoutDuplicates([...facts, ...carried]);
}

/** For each column, all those that equalities tie it to. */
export function equalColumns(facts: readonly Expression[]): Map<number, Attribute[]> {
  const groups = new Map<number, Attribute[]>();
  for (const fact of facts) {
    const [a, b] = fact.kind === 'call' && fact.name === '=' ? fact.args : [];
    if (a?.kind !== 'attribute' || b?.kind !== 'attribute' || !isExact(a.type)) continue;
    const group = [...new Set([a, b].map((column) => groups.get(column.id) ?? [column]))].flat();
    for (const { id } of group) groups.set(id, group);
  }
  return groups;
}

/** 0.0 equals -0.0, and yet a condition can tell them apart. */
const isExact = (type: DataType): boolean => !isFloating(type) && !isNested(type);
