import {
  aggregatesIn,
  argumentsOf,
  type Attribute,
  equivalent,
  type Expression,
  hasAggregate,
  includes,
  type Named,
  passThrough,
  rewrite,
  valuesOf,
  withoutDuplicates,
} from '../expressions/expression.js';
import { type LogicalPlan, named, outputOf, project } from '../logical/plan.js';
import { type Position, SqlError, unsupported } from '../sql-error.js';

/** Groups by expressions, and checks that each column has one value in a group. */
export function group(
  input: LogicalPlan,
  groupBy: readonly Expression[],
  columns: readonly Named[],
  position: Position,
): LogicalPlan {
  if (groupBy.some(hasAggregate))
    throw new SqlError('An aggregate function is not allowed in GROUP BY', position);
  const distinctCalls = valuesOf(columns)
    .flatMap(aggregatesIn)
    .filter(({ distinct }) => distinct);
  if (withoutDuplicates(distinctCalls.flatMap(argumentsOf)).length > 1)
    throw unsupported('DISTINCT aggregates of different expressions in one SELECT', position);

  const inputColumns = outputOf(input);
  const keys = withoutDuplicates(groupBy).map((key) =>
    key.kind === 'attribute' ? passThrough(key) : named('_groupingexpression', key),
  );
  const overKeys = (node: Expression): Expression | undefined => {
    if (node.kind === 'aggregate') return node;
    const key = keys.find(({ value }) => equivalent(value, node));
    if (key || node.kind !== 'attribute' || !includes(inputColumns, node)) return key?.attribute;
    throw new SqlError(
      `The column ${node.name} is neither in GROUP BY nor inside an aggregate function`,
      position,
    );
  };

  const computed = keys.filter(({ value }) => value.kind !== 'attribute');
  return {
    kind: 'aggregate',
    child: project(input, [...inputColumns.map(passThrough), ...computed]),
    keys: keys.map(({ attribute }) => attribute),
    columns: columns.map((column) => ({ ...column, value: rewrite(column.value, overKeys) })),
  };
}

export function deduplicate(child: LogicalPlan, keys: readonly Attribute[]): LogicalPlan {
  return { kind: 'aggregate', child, keys, columns: keys.map(passThrough) };
}
