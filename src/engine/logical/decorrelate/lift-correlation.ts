/**
 * Moves a subquery's conditions on the outer row to its top, where they become the condition of a join.
 * An equality can pass an aggregate by becoming one of its keys:
 *
 *     SELECT avg(x) FROM t WHERE t.k = outer.k   =>   (SELECT avg(x), k FROM t GROUP BY k) ON k = outer.k
 */
import { keepsUnmatched, otherSide, SIDES } from '../../../spark/plan/joins.js';
import { BOOLEAN } from '../../data-type.js';
import {
  type Attribute,
  attributesOf,
  call,
  conjunction,
  conjuncts,
  type Expression,
  includes,
  type Named,
  passThrough,
  readsOnly,
  references,
  withoutDuplicates,
} from '../../expressions/expression.js';
import { isDeterministic } from '../../expressions/functions/catalog.js';
import { isExistenceJoin, isInnerJoin } from '../join-type.js';
import { expressionsOf } from '../plan-expressions.js';
import { filter, type Logical, type LogicalPlan, named, outputOf, project } from '../plan.js';
import { isCorrelated, type Lifted } from './correlation.js';
import { type OverRows, perKey, rowsBelow } from './per-key.js';

type Parameters = readonly Attribute[];

const readsAny = (expression: Expression, parameters: Parameters): boolean =>
  references(expression).some((attribute) => includes(parameters, attribute));

/** Returns undefined if some use of a parameter cannot be moved. */
export function liftCorrelation(plan: LogicalPlan, parameters: Parameters): Lifted | undefined {
  if (!isCorrelated(plan, parameters)) return { plan, conditions: [] };
  if (plan.kind === 'join') return liftFromJoin(plan, parameters);
  if (!('child' in plan) || plan.kind === 'expand') return undefined;
  if (plan.kind === 'aggregate' && plan.keys.length === 0) return undefined;
  if (plan.kind === 'aggregate' || plan.kind === 'window' || plan.kind === 'limit')
    return liftAsKeys(plan, parameters);

  const below = liftCorrelation(plan.child, parameters);
  if (!below || plan.kind === 'sort') return below;
  if (plan.kind === 'filter') {
    const own = split(plan.condition, parameters);
    return own && { plan: filter(below.plan, own.staying), conditions: [...below.conditions, ...own.lifted] };
  }
  if (expressionsOf(plan).some((expression) => readsAny(expression, parameters))) return undefined;

  const child = below.plan;
  const given = [...parameters, ...outputOf(plan)];
  const missing = withoutDuplicates(below.conditions.flatMap(references)).filter(
    (read) => !includes(given, read),
  );
  if (plan.kind === 'project')
    return { ...below, plan: project(child, [...plan.columns, ...missing.map(passThrough)]) };
  if (plan.kind === 'explode')
    return { ...below, plan: { ...plan, child, kept: [...plan.kept, ...missing] } };
  return { ...below, plan: { ...plan, child } };
}

function split(
  condition: Expression | undefined,
  parameters: Parameters,
): { staying: Expression[]; lifted: Expression[] } | undefined {
  const all = conjuncts(condition);
  const lifted = all.filter((part) => readsAny(part, parameters));
  return lifted.every(isDeterministic)
    ? { lifted, staying: all.filter((part) => !lifted.includes(part)) }
    : undefined;
}

function liftFromJoin(join: Logical<'join'>, parameters: Parameters): Lifted | undefined {
  const own = split(join.condition, parameters);
  const [left, right] = SIDES.map((side) => {
    const decidesMatches =
      keepsUnmatched(join.type, otherSide(side)) || (side === 'right' && isExistenceJoin(join.type));
    return decidesMatches && isCorrelated(join[side], parameters)
      ? undefined
      : liftCorrelation(join[side], parameters);
  });
  if (!own || !left || !right || (own.lifted.length > 0 && !isInnerJoin(join.type))) return undefined;
  return {
    plan: { ...join, left: left.plan, right: right.plan, condition: conjunction(own.staying) },
    conditions: [...left.conditions, ...right.conditions, ...own.lifted],
  };
}

export function liftAsKeys(plan: OverRows, parameters: Parameters): Lifted | undefined {
  const input = rowsBelow(plan);
  const own = [plan, ...(input === plan.child ? [] : [plan.child])].flatMap(expressionsOf);
  const below = liftCorrelation(input, parameters);
  if (!below || own.some((expression) => readsAny(expression, parameters))) return undefined;

  const keys: Named[] = [];
  const conditions: Expression[] = [];
  for (const condition of below.conditions) {
    const equality =
      condition.kind === 'call' && ['=', '<=>'].includes(condition.name) ? condition : undefined;
    const inner = equality?.args.find((operand) => !readsAny(operand, parameters));
    const outer = equality?.args.find((operand) => readsOnly(operand, parameters));
    if (readsOnly(condition, parameters)) conditions.push(condition);
    else if (equality && inner && outer && inner !== outer) {
      const key = inner.kind === 'attribute' ? passThrough(inner) : named('_correlationkey', inner);
      keys.push(key);
      conditions.push(call(equality.name, BOOLEAN, outer, key.attribute));
    } else return undefined;
  }
  const computed = keys.filter(({ value }) => value.kind !== 'attribute');
  const child = project(below.plan, [...outputOf(below.plan).map(passThrough), ...computed]);
  return { plan: perKey(plan, child, attributesOf(keys)), conditions };
}
