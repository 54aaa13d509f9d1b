/**
 * A semi or anti join only drops rows, so it moves down as a filter does, to the table whose columns it reads.
 * So does the inner join that a comparison with a scalar subquery has become.
 */
import { keepsUnmatched, otherSide, type Side, SIDES } from '../../../../spark/plan/joins.js';
import {
  conjuncts,
  type Expression,
  includes,
  inline,
  passThrough,
  readsOnly,
  references,
  withoutDuplicates,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { isExistenceJoin, isPadded } from '../../join-type.js';
import { expressionsOf } from '../../plan-expressions.js';
import {
  countNodes,
  mapInputs,
  type Logical,
  type LogicalPlan,
  outputOf,
  project,
  transformUp,
} from '../../plan.js';
import { equalColumns } from './constraints.js';
import { inlined } from './push-filters.js';

type Join = Logical<'join'> & { readonly condition: Expression };

/** A copy of a subquery may hold copies of others, so only small ones are copied. */
const MAX_COPIED_NODES = 100;

export function pushSemiJoins(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    if (plan.kind !== 'join' || !plan.condition || !isDeterministic(plan.condition)) return plan;
    const onlyDrops = plan.type === 'LeftSemi' || plan.type === 'LeftAnti';
    if (!onlyDrops && !(plan.type === 'Inner' && plan.fromSubquery)) return plan;
    const pushed = push({ ...plan, condition: plan.condition }, plan.left);
    return pushed ? project(pushed, outputOf(plan).map(passThrough)) : plan;
  });
}

/** Returns undefined if the join can go no lower than it is, on top of `left`. */
function push(join: Join, left: LogicalPlan): LogicalPlan | undefined {
  if (!expressionsOf(left).every(isDeterministic)) return undefined;
  const given = outputOf(join.right);
  const added = isExistenceJoin(join.type) ? [] : given;
  const onto = (input: LogicalPlan, condition = join.condition): LogicalPlan =>
    push({ ...join, condition }, input) ?? { ...join, left: input, condition };
  const readsWithin = (columns: readonly Expression[]): boolean =>
    readsOnly(join.condition, [...given, ...columns.filter((column) => column.kind === 'attribute')]);

  switch (left.kind) {
    case 'project':
    case 'aggregate': {
      // Spark moves an explicit join only past renamed columns. It moves a subquery earlier, while that is still a
      // filter.
      if (
        !join.fromSubquery &&
        (left.kind === 'aggregate' || left.columns.some(({ value }) => 'args' in value))
      )
        return undefined;
      if (left.kind === 'aggregate' && (added.length > 0 || left.keys.length === 0)) return undefined;
      const condition = inlined(join.condition, left.columns);
      const columns = [...left.columns, ...added.map(passThrough)];
      return condition && { ...left, columns, child: onto(left.child, condition) };
    }
    case 'sort':
      return { ...left, child: onto(left.child) };
    case 'repartition':
      return left.cte ? undefined : { ...left, child: onto(left.child) };
    case 'explode':
      return readsWithin(left.kept)
        ? { ...left, kept: [...left.kept, ...added], child: onto(left.child) }
        : undefined;
    case 'window':
      return readsWithin(left.partitionBy) ? { ...left, child: onto(left.child) } : undefined;
    case 'filter': {
      const child = join.fromSubquery ? push(join, left.child) : undefined;
      return child && { ...left, child };
    }
    case 'join': {
      if (references(join.condition).every((attribute) => includes(given, attribute))) return undefined;
      const side = SIDES.find((each) => !isPadded(left.type, each) && readsWithin(outputOf(left[each])));
      if (!side) return undefined;
      // Two joins that only drop rows keep their order, unless this one can go further still.
      const input =
        isExistenceJoin(left.type) || left.fromSubquery ? push(join, left[side]) : onto(left[side]);
      if (!input) return undefined;
      const carried = carriedAcross(join, left, side);
      const other = otherSide(side);
      return { ...left, [side]: input, [other]: carried ? onto(left[other], carried) : left[other] };
    }
    case 'union':
      if (added.length > 0 || countNodes(join.right) > MAX_COPIED_NODES) return undefined;
      return mapInputs(left, (child) => {
        const columns = outputOf(child).map((value, i) => ({ value, attribute: left.columns[i]! }));
        return onto(child, inline(join.condition, columns));
      });
    default:
      return undefined;
  }
}

/** After `a JOIN b ON a.k = b.k`, the condition `a.k IN (...)` also holds for `b.k`. */
function carriedAcross(test: Join, join: Logical<'join'>, from: Side): Expression | undefined {
  const to = otherSide(from);
  if (
    test.fromSubquery !== 'uncorrelated' ||
    keepsUnmatched(join.type, to) ||
    countNodes(test.right) > MAX_COPIED_NODES
  )
    return undefined;
  const source = join[from];
  const peers = equalColumns(conjuncts(join.condition));
  const onOtherSide = (condition: Expression | undefined): Expression | undefined => {
    if (!condition) return undefined;
    const [attribute, second] = withoutDuplicates(references(condition)).filter(
      (read) => !includes(outputOf(test.right), read),
    );
    const value = attribute && peers.get(attribute.id)?.find((peer) => includes(outputOf(join[to]), peer));
    return value && !second ? inline(condition, [{ attribute, value }]) : undefined;
  };
  return (
    onOtherSide(test.condition) ??
    (source.kind === 'project' ? onOtherSide(inlined(test.condition, source.columns)) : undefined)
  );
}
