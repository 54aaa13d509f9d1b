/** Spark's ConvertToLocalRelation: what is computed from rows written in the query needs no task. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { batchOf } from '../../../columns/builder.js';
import { valueAt } from '../../../columns/column.js';
import type { Value } from '../../../data-type.js';
import {
  argumentsOf,
  attributesOf,
  bind,
  type Expression,
  valuesOf,
} from '../../../expressions/expression.js';
import { isPure } from '../../../expressions/functions/catalog.js';
import { evaluateAll } from '../../../expressions/kernel/kernel.js';
import { type Logical, type LogicalPlan, transformUp } from '../../plan.js';

export function evaluateLocally(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    // The one row of a SELECT without FROM is not a local relation, here or in Spark.
    if (!('child' in plan) || plan.child.kind !== 'values' || plan.child.columns.length === 0) return plan;
    const input = plan.child;
    switch (plan.kind) {
      case 'project': {
        const rows = evaluateRows(valuesOf(plan.columns), input);
        return rows ? { ...input, columns: attributesOf(plan.columns), rows } : plan;
      }
      case 'filter': {
        const verdicts = evaluateRows([plan.condition], input);
        return verdicts ? { ...input, rows: input.rows.filter((_, i) => verdicts[i]![0] === true) } : plan;
      }
      case 'limit':
        return { ...input, rows: input.rows.slice(plan.offset).slice(0, plan.limit) };
      default:
        return plan;
    }
  });
}

function isKnownBeforeRunning(expression: Expression): boolean {
  const hasSubquery = (node: Expression): boolean =>
    node.kind === 'subquery' || argumentsOf(node).some(hasSubquery);
  return isPure(expression) && !hasSubquery(expression);
}

/**
 * Returns undefined if the expressions must be left to a task. That includes an expression that fails, since no row
 * may reach it at run time.
 */
export function evaluateRows(
  expressions: readonly Expression[],
  { columns, rows }: Pick<Logical<'values'>, 'columns' | 'rows'>,
): Value[][] | undefined {
  if (!expressions.every(isKnownBeforeRunning)) return undefined;
  try {
    const input = batchOf(
      columns.map(({ type }) => type),
      rows,
    );
    const output = evaluateAll(
      expressions.map((expression) => bind(expression, columns)),
      input,
    );
    return rows.map((_, row) => output.columns.map((column) => valueAt(column, row)));
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}
