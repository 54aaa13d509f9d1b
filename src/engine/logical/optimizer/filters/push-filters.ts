/** Moves each condition as close to its source as it can go, so that fewer rows are shuffled. */
import { keepsUnmatched, type Side } from '../../../../spark/plan/joins.js';
import {
  conjunction,
  conjuncts,
  equivalent,
  type Expression,
  hasAggregate,
  includes,
  inline,
  type Named,
  readsOnly,
  references,
  sizeOf,
  withoutDuplicates,
} from '../../../expressions/expression.js';
import { isDeterministic, isPure } from '../../../expressions/functions/catalog.js';
import { isInnerJoin, isPadded } from '../../join-type.js';
import { expressionsOf } from '../../plan-expressions.js';
import { filter, type Logical, type LogicalPlan, mapInputs, outputOf } from '../../plan.js';
import { MAX_INLINED_SIZE } from '../operators/collapse-projects.js';
import { demandsOn } from './factor-disjunctions.js';
import { narrowOuterJoin } from './narrow-outer-join.js';

/** Returns a plan for the rows of `plan` that meet `conditions`, which are deterministic. */
export function pushFilters(plan: LogicalPlan, conditions: readonly Expression[] = []): LogicalPlan {
  // The values that a random function gives depend on the rows that it has seen.
  if (!expressionsOf(plan).every(isDeterministic)) return stopAt(pushBelowRandom(plan), conditions);
  if (plan.kind === 'repartition' && plan.cte) return stopAt(mapInputs(plan, pushFilters), conditions);

  switch (plan.kind) {
    case 'filter':
      return pushFilters(plan.child, [...conjuncts(plan.condition), ...conditions]);
    case 'sort':
    case 'repartition':
      return { ...plan, child: pushFilters(plan.child, conditions) };
    case 'project':
      return pushThrough(plan, conditions, (condition) => inlined(condition, plan.columns));
    case 'aggregate':
      // An aggregate without keys outputs a row even for an empty input, so no condition may move below it.
      return pushThrough(plan, conditions, (condition) =>
        plan.keys.length > 0 ? inlined(condition, plan.columns) : undefined,
      );
    case 'explode':
    case 'expand':
    case 'window': {
      const passed = untouchedBy(plan).filter((column) => column.kind === 'attribute');
      return pushThrough(plan, conditions, (condition) =>
        readsOnly(condition, passed) ? condition : undefined,
      );
    }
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

/**
 * Below a random condition, a filter's other conditions still move down if they came first, or if a join needs them.
 */
function pushBelowRandom(plan: LogicalPlan): LogicalPlan {
  if (plan.kind !== 'filter') return mapInputs(plan, pushFilters);
  const parts = conjuncts(plan.condition);
  const firstRandom = parts.findIndex((part) => !isDeterministic(part));
  const moving = plan.child.kind === 'join' ? parts.filter(isDeterministic) : parts.slice(0, firstRandom);
  return filter(
    pushFilters(plan.child, moving),
    parts.filter((part) => !moving.includes(part)),
  );
}

/** The columns on which a filter can move below this node without changing the node's output for the remaining rows. */
function untouchedBy(plan: Logical<'explode' | 'expand' | 'window'>): readonly Expression[] {
  if (plan.kind === 'explode') return plan.kept;
  if (plan.kind === 'window') return plan.partitionBy;
  return plan.columns.filter((column, i) => plan.projections.every((row) => equivalent(row[i]!, column)));
}

export function inlined(condition: Expression, columns: readonly Named[]): Expression | undefined {
  // A user's function is not called a second time for the sake of a filter.
  const read = references(condition);
  if (columns.some(({ value, attribute }) => includes(read, attribute) && !isPure(value))) return undefined;
  const result = inline(condition, columns);
  return sizeOf(result) > MAX_INLINED_SIZE || hasAggregate(result) ? undefined : result;
}

function pushThrough(
  plan: Extract<LogicalPlan, { child: LogicalPlan }>,
  conditions: readonly Expression[],
  translate: (condition: Expression) => Expression | undefined,
): LogicalPlan {
  const translated = conditions.map(translate);
  const child = pushFilters(plan.child, translated.flatMap(conjuncts));
  return stopAt(
    { ...plan, child },
    conditions.filter((_, i) => !translated[i]),
  );
}

function pushIntoJoin(join: Logical<'join'>, above: readonly Expression[]): LogicalPlan {
  const type = narrowOuterJoin(join, above);
  // For an inner join, WHERE and ON mean the same.
  const where = new Set(isInnerJoin(type) ? [] : above);
  const on = new Set(withoutDuplicates([...conjuncts(join.condition), ...(isInnerJoin(type) ? above : [])]));

  const push = (side: Side): LogicalPlan => {
    const columns = outputOf(join[side]);
    const claim = (conditions: Set<Expression>): Expression[] =>
      [...conditions].filter((condition) => readsOnly(condition, columns) && conditions.delete(condition));
    const conditions = isPadded(type, side) ? [] : claim(where);
    if (!keepsUnmatched(type, side))
      conditions.push(...claim(on), ...[...on].flatMap((condition) => demandsOn(condition, columns)));
    return pushFilters(join[side], conditions);
  };
  const [left, right] = [push('left'), push('right')];
  return stopAt({ ...join, type, left, right, condition: conjunction([...on]) }, [...where]);
}
