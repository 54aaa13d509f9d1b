/** Rewrites a node that works on many rows, so that it works separately for each value of some keys. */
import { BIGINT, BOOLEAN, INT } from '../../data-type.js';
import { finish, foldsOf, foldType } from '../../expressions/aggregates/calls.js';
import {
  type AggregateCall,
  aggregatesIn,
  type Attribute,
  attributesOf,
  call,
  castTo,
  equivalent,
  type Expression,
  includes,
  literal,
  type Named,
  newAttribute,
  passThrough,
  rewrite,
  valuesOf,
  withoutDuplicates,
} from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel/kernel.js';
import { resolveAnalytic } from '../../expressions/window-functions.js';
import { filter, type Logical, type LogicalPlan, named, outputOf, project } from '../plan.js';

export type OverRows = Logical<'aggregate' | 'window' | 'limit'>;

/** A limit and the sort below it count as one node. */
export function rowsBelow(plan: OverRows): LogicalPlan {
  return plan.kind === 'limit' && plan.child.kind === 'sort' ? plan.child.child : plan.child;
}

/** `child` takes the place of `rowsBelow(plan)`. The keys are among the result's columns. */
export function perKey(plan: OverRows, child: LogicalPlan, keys: readonly Attribute[]): LogicalPlan {
  switch (plan.kind) {
    case 'aggregate': {
      const added = withoutDuplicates(keys).filter((key) => !includes(attributesOf(plan.columns), key));
      const columns = [...plan.columns, ...added.map(passThrough)];
      return { ...plan, child, keys: withoutDuplicates([...plan.keys, ...keys]), columns };
    }
    case 'window':
      return { ...plan, child, partitionBy: withoutDuplicates([...plan.partitionBy, ...keys]) };
    case 'limit':
      return firstRowsPerKey(plan, child, keys);
  }
}

function firstRowsPerKey(
  plan: Logical<'limit'>,
  child: LogicalPlan,
  keys: readonly Attribute[],
): LogicalPlan {
  const { limit, offset = 0 } = plan;
  const rowNumber = resolveAnalytic('row_number', [])!;
  const attribute = newAttribute('_rownumber', INT, false);
  const numbered: LogicalPlan = {
    kind: 'window',
    child,
    partitionBy: keys,
    order: plan.child.kind === 'sort' ? plan.child.order : [],
    columns: [{ call: rowNumber.call, frame: rowNumber.frame!, attribute }],
  };
  const is = (comparison: string, rows: number): Expression =>
    call(comparison, BOOLEAN, castTo(BIGINT, attribute), literal(BigInt(rows), BIGINT));
  const bounds = [
    ...(offset > 0 ? [is('>', offset)] : []),
    ...(limit < Infinity ? [is('<=', offset + limit)] : []),
  ];
  return project(filter(numbered, bounds), outputOf(child).map(passThrough));
}

/**
 * An aggregate without keys has a result even for no rows, such as a count of 0. Once it has keys, that
 * group is missing, so its `results` are computed after an outer join, from its `bare` calls.
 */
export function splitSummary(aggregate: Logical<'aggregate'>): {
  bare: Logical<'aggregate'>;
  results: Named[];
} {
  const calls = withoutDuplicates(valuesOf(aggregate.columns).flatMap(aggregatesIn));
  const columns = calls.map((value) => named(value.name, value));
  const afterJoin = (node: Expression): Expression | undefined =>
    node.kind === 'aggregate'
      ? orResultOfNoRows(node, columns.find(({ value }) => equivalent(value, node))!.attribute)
      : undefined;
  const results = aggregate.columns.map((column) => ({ ...column, value: rewrite(column.value, afterJoin) }));
  return { bare: { ...aggregate, columns }, results };
}

/** For the column of an aggregate that an outer join has padded: a missing group is a group without rows. */
export function orResultOfNoRows(aggregate: AggregateCall, column: Expression): Expression {
  const padded = column.kind === 'attribute' ? { ...column, nullable: true } : column;
  const value = evaluateConstant(
    finish(
      aggregate,
      foldsOf(aggregate).map((fold) => literal(null, foldType(fold))),
    ),
  );
  return value === null ? padded : call('coalesce', column.type, padded, literal(value, column.type));
}
