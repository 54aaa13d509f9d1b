import type { Position } from '../../../spark/sql/sql-error.js';
import { display } from '../../expressions/display.js';
import {
  attributesOf,
  equivalent,
  type Expression,
  includes,
  inline,
  type Named,
  newAttribute,
  readsOnly,
  references,
  rewrite,
} from '../../expressions/expression.js';
import { outerReferences } from '../../logical/plan-expressions.js';
import type { LogicalPlan } from '../../logical/plan.js';
import { unsupported } from '../../unsupported.js';
import { type Name, type Scope, UnknownColumn } from './scope.js';

/** The values that a subquery reads from the outer query's row. Each appears in the subquery's plan as a parameter. */
export class Correlation {
  private readonly parameters: Named[] = [];

  constructor(private readonly scope: Scope) {}

  find(name: Name): Expression | undefined {
    try {
      return this.parameterFor(this.scope.column({ ...name, isFromSubquery: true }));
    } catch (error) {
      // Let the subquery report the unknown name, since a list of its own columns is the more useful message.
      if (error instanceof UnknownColumn) return undefined;
      throw error;
    }
  }

  /** An aggregate over outer columns only is computed by the outer query. */
  claimAggregates(expression: Expression): Expression {
    const outer = attributesOf(this.parameters);
    return rewrite(expression, (node) =>
      node.kind === 'aggregate' && references(node).length > 0 && readsOnly(node, outer)
        ? this.parameterFor(inline(node, this.parameters))
        : undefined,
    );
  }

  parametersOf(subquery: LogicalPlan, position: Position): Named[] {
    const read = outerReferences(subquery);
    if (read.every((attribute) => includes(attributesOf(this.parameters), attribute)))
      return this.parameters.filter(({ attribute }) => includes(read, attribute));
    throw unsupported('a subquery that reads a CTE which is correlated to a query further out', position);
  }

  private parameterFor(value: Expression): Expression {
    const known = this.parameters.find((parameter) => equivalent(parameter.value, value));
    const attribute = known?.attribute ?? newAttribute(display(value, 'name'), value.type);
    if (!known) this.parameters.push({ value, attribute });
    return attribute;
  }
}
