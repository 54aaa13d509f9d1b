/**
 * Decorrelates a subquery whose conditions cannot be lifted. The domain is the set of distinct values that the outer
 * query gives the subquery's parameters. It is joined in at the bottom of the subquery, and every node above is
 * computed separately for each value.
 */
import { SIDES, type Side } from '../../../spark/plan/joins.js';
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN } from '../../data-type.js';
import {
  type Attribute,
  attributesOf,
  call,
  conjunction,
  conjuncts,
  type Expression,
  inline,
  type Named,
  newAttribute,
  passThrough,
  readsOnly,
  valuesOf,
} from '../../expressions/expression.js';
import { unsupported } from '../../unsupported.js';
import { isInnerJoin } from '../join-type.js';
import { mapExpressions } from '../plan-expressions.js';
import {
  countNodes,
  deduplicate,
  inputsOf,
  join,
  type Logical,
  type LogicalPlan,
  named,
  outputOf,
  project,
} from '../plan.js';
import { isCorrelated, type Lifted, type Subquery } from './correlation.js';
import { perKey, rowsBelow, splitSummary } from './per-key.js';

/** Each domain is a copy of the outer query, so nested subqueries can multiply the plan. */
const MAX_NODES = 20_000;

interface Context {
  readonly parameters: readonly Named[];
  readonly outer: LogicalPlan;
  readonly position: Position;
}

/** A plan that has the parameters' values in its columns `domain`. */
interface Joined {
  readonly plan: LogicalPlan;
  readonly domain: readonly Attribute[];
}

/**
 * With `isSummary`, the subquery is an aggregate without keys, and the caller supplies the results of its missing
 * groups.
 */
export function joinDomain(
  { plan: subquery, parameters, position }: Subquery,
  outer: LogicalPlan,
  isSummary = false,
): Lifted {
  const values = valuesOf(parameters);
  const context = { parameters, outer: beforeSubqueries(outer, values), position };
  const { plan, domain } =
    isSummary && subquery.kind === 'aggregate' ? groupByDomain(subquery, context) : push(subquery, context);
  if (countNodes(plan) > MAX_NODES)
    throw new SqlError(
      `Rewritten as joins, the correlated subqueries take more than ${MAX_NODES} steps`,
      position,
    );
  return { plan, conditions: areSame(values, domain) };
}

function beforeSubqueries(outer: LogicalPlan, values: readonly Expression[]): LogicalPlan {
  const below =
    outer.kind === 'project' || (outer.kind === 'join' && outer.fromSubquery)
      ? inputsOf(outer)[0]
      : undefined;
  return below && values.every((value) => readsOnly(value, outputOf(below)))
    ? beforeSubqueries(below, values)
    : outer;
}

function areSame(left: readonly Expression[], right: readonly Expression[]): Expression[] {
  return left.map((value, i) => call('<=>', BOOLEAN, value, right[i]!));
}

function newDomain({ parameters, outer }: Context): Joined {
  const columns = parameters.map(({ value, attribute }) => named(attribute.name, value));
  const domain = attributesOf(columns);
  return { plan: deduplicate(project(outer, columns), domain), domain };
}

function bound<T extends LogicalPlan>(node: T, domain: readonly Attribute[], { parameters }: Context): T {
  const values = parameters.map(({ attribute }, i) => ({ attribute, value: domain[i]! }));
  return mapExpressions(node, (expression) => inline(expression, values)) as T;
}

function push(plan: LogicalPlan, context: Context): Joined {
  if (plan.kind === 'join' && isCorrelated(plan, attributesOf(context.parameters)))
    return pushIntoJoin(plan, context);
  if (plan.kind === 'union') {
    const domain = context.parameters.map(({ attribute: { name, type } }) => newAttribute(name, type));
    const children = plan.children.map((child) => {
      const joined = push(child, context);
      return project(joined.plan, [...outputOf(child), ...joined.domain].map(passThrough));
    });
    return { plan: { ...plan, children, columns: [...plan.columns, ...domain] }, domain };
  }
  if (!('child' in plan) || !isCorrelated(plan, attributesOf(context.parameters))) {
    const { plan: values, domain } = newDomain(context);
    return { plan: join(values, 'Inner', plan, []), domain };
  }
  if (plan.kind === 'aggregate')
    return plan.keys.length > 0 ? groupByDomain(plan, context) : summarize(plan, context);

  const { plan: child, domain } = push(plan.kind === 'limit' ? rowsBelow(plan) : plan.child, context);
  const node = bound(plan, domain, context);
  switch (node.kind) {
    case 'project':
      return { plan: project(child, [...node.columns, ...domain.map(passThrough)]), domain };
    case 'explode':
      return { plan: { ...node, child, kept: [...node.kept, ...domain] }, domain };
    case 'expand': {
      const projections = node.projections.map((row) => [...row, ...domain]);
      return { plan: { ...node, child, projections, columns: [...node.columns, ...domain] }, domain };
    }
    case 'window':
      return { plan: perKey(node, child, domain), domain };
    case 'limit':
      return { plan: perKey({ ...node, child: bound(node.child, domain, context) }, child, domain), domain };
    default:
      return { plan: { ...node, child }, domain };
  }
}

function groupByDomain(aggregate: Logical<'aggregate'>, context: Context): Joined {
  const { plan, domain } = push(aggregate.child, context);
  return { plan: perKey(bound(aggregate, domain, context), plan, domain), domain };
}

/** An aggregate without keys has a row for every value of the domain, even one with nothing to aggregate. */
function summarize(aggregate: Logical<'aggregate'>, context: Context): Joined {
  const { bare, results } = splitSummary(aggregate);
  const groups = groupByDomain(bare, context);
  const { plan: values, domain } = newDomain(context);
  const padded = join(values, 'LeftOuter', groups.plan, areSame(domain, groups.domain));
  return { plan: bound(project(padded, [...results, ...domain.map(passThrough)]), domain, context), domain };
}

function pushIntoJoin(node: Logical<'join'>, context: Context): Joined {
  if (node.type === 'FullOuter')
    throw unsupported('a column of the outer query in or below a full join', context.position);
  const correlated = SIDES.filter((side) => isCorrelated(node[side], attributesOf(context.parameters)));
  // The domain must be on the side whose rows all reach the result as they are.
  const main: Side =
    node.type === 'RightOuter' || (isInnerJoin(node.type) && correlated[0] === 'right') ? 'right' : 'left';
  const other = correlated.find((side) => side !== main);

  const { plan, domain } = push(node[main], context);
  const joined = { ...bound(node, domain, context), [main]: plan };
  if (!other) return { plan: joined, domain };
  const second = push(node[other], context);
  const condition = conjunction([...conjuncts(joined.condition), ...areSame(domain, second.domain)]);
  return { plan: { ...joined, [other]: second.plan, condition }, domain };
}
