/** Moves each condition as close to its source as it can go, so that fewer rows are shuffled. */
import { keepsUnmatched, type Side } from '../../spark/plan-joins.js';
import { BOOLEAN } from '../data-type.js';
import {
  type Attribute,
  call,
  conjunction,
  conjuncts,
  type Expression,
  hasAggregate,
  includes,
  inline,
  type Named,
  readsOnly,
  sizeOf,
  withoutDuplicates,
} from '../expressions/expression.js';
import { isNullable, propagatesNull } from '../expressions/functions/catalog.js';
import type { JoinType } from '../sql/ast.js';
import { MAX_INLINED_SIZE } from './collapse-projects.js';
import { isInnerJoin, isPadded } from './join-type.js';
import { filter, type Logical, type LogicalPlan, mapInputs, outputOf } from './plan.js';

/** Gives a plan for the rows of `plan` that meet `conditions`. */
export function pushFilters(plan: LogicalPlan, conditions: readonly Expression[] = []): LogicalPlan {
  switch (plan.kind) {
    case 'filter':
      return pushFilters(plan.child, [...conjuncts(plan.condition), ...conditions]);
    case 'sort':
    case 'repartition':
      return { ...plan, child: pushFilters(plan.child, conditions) };
    case 'project':
      return pushThrough(plan, conditions, (condition) => inlined(condition, plan.columns));
    case 'aggregate':
      // Without keys there is a row even when none comes in, so no condition may go below.
      return pushThrough(plan, conditions, (condition) =>
        plan.keys.length > 0 ? inlined(condition, plan.columns) : undefined,
      );
    case 'explode':
      return pushThrough(plan, conditions, (condition) =>
        readsOnly(condition, plan.kept) ? condition : undefined,
      );
    case 'union':
      return mapInputs(plan, (child) => {
        const columns = outputOf(child).map((value, i) => ({ value, attribute: plan.columns[i]! }));
        return pushFilters(
          child,
          conditions.map((condition) => inline(condition, columns)),
        );
      });
    case 'join':
      return pushIntoJoin(plan, conditions);
    default:
      return stopAt(mapInputs(plan, pushFilters), conditions);
  }
}

function stopAt(plan: LogicalPlan, conditions: readonly Expression[]): LogicalPlan {
  return filter(plan, withoutDuplicates(conditions));
}

function inlined(condition: Expression, columns: readonly Named[]): Expression | undefined {
  const result = inline(condition, columns);
  return sizeOf(result) > MAX_INLINED_SIZE || hasAggregate(result) ? undefined : result;
}

function pushThrough(
  plan: Logical<'project' | 'aggregate' | 'explode'>,
  conditions: readonly Expression[],
  translate: (condition: Expression) => Expression | undefined,
): LogicalPlan {
  const translated = conditions.map(translate);
  const child = pushFilters(
    plan.child,
    translated.filter((condition) => condition !== undefined),
  );
  return stopAt(
    { ...plan, child },
    conditions.filter((_, i) => !translated[i]),
  );
}

function pushIntoJoin(join: Logical<'join'>, above: readonly Expression[]): LogicalPlan {
  const output = { left: outputOf(join.left), right: outputOf(join.right) };
  const type = withoutUselessPadding(join.type, output, above);
  // For an inner join, WHERE and ON mean the same.
  const where = new Set(isInnerJoin(type) ? [] : above);
  const on = new Set([...conjuncts(join.condition), ...(isInnerJoin(type) ? above : [])]);
  const notNull = [...on].flatMap(nullRejected);

  const push = (side: Side): LogicalPlan => {
    const claim = (conditions: Set<Expression>): Expression[] =>
      [...conditions].filter(
        (condition) => readsOnly(condition, output[side]) && conditions.delete(condition),
      );
    const conditions = isPadded(type, side) ? [] : claim(where);
    if (!keepsUnmatched(type, side)) {
      const nullable = output[side].filter(
        (attribute) => isNullable(attribute) && includes(notNull, attribute),
      );
      conditions.push(...claim(on), ...nullable.map((attribute) => call('isnotnull', BOOLEAN, attribute)));
    }
    return pushFilters(join[side], conditions);
  };
  const [left, right] = [push('left'), push('right')];
  return stopAt({ ...join, type, left, right, condition: conjunction([...on]) }, [...where]);
}

/** An outer join need not pad a side with NULLs that the conditions above would reject anyway. */
function withoutUselessPadding(
  type: JoinType,
  output: Record<Side, readonly Attribute[]>,
  above: readonly Expression[],
): JoinType {
  if (!isPadded(type, 'left') && !isPadded(type, 'right')) return type;
  const rejected = above.flatMap(nullRejected);
  const pads = (side: Side): boolean =>
    isPadded(type, side) && !rejected.some((attribute) => includes(output[side], attribute));
  if (pads('left')) return pads('right') ? 'FullOuter' : 'RightOuter';
  return pads('right') ? 'LeftOuter' : 'Inner';
}

/** The attributes that cannot be NULL in a row for which the condition is true. */
function nullRejected(condition: Expression): Attribute[] {
  const propagating = (node: Expression): Attribute[] => {
    if (node.kind === 'attribute') return [node];
    return node.kind === 'call' && propagatesNull(node.name) ? node.args.flatMap(propagating) : [];
  };
  return propagating(
    condition.kind === 'call' && condition.name === 'isnotnull' ? condition.args[0]! : condition,
  );
}
