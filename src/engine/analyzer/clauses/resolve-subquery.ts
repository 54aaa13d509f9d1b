import { SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN } from '../../data-type.js';
import { display } from '../../expressions/display.js';
import {
  type Attribute,
  call,
  castTo,
  type Expression,
  literal,
  newAttribute,
} from '../../expressions/expression.js';
import { withoutOrder } from '../../logical/optimizer/operators/remove-sorts.js';
import { type LogicalPlan, named, project } from '../../logical/plan.js';
import { scalarSubquery } from '../../logical/scalar-subquery.js';
import type { SyntaxOf } from '../../sql/ast.js';
import { refuseMaps } from '../expressions/refuse-maps.js';
import { Correlation } from '../names/correlation.js';
import type { Environment } from '../names/environment.js';
import type { Scope } from '../names/scope.js';
import type { Deferred } from './deferred.js';
import { columnTypes } from './resolve-rows.js';

export function resolveSubquery(
  { use, query, position }: SyntaxOf<'subquery'>,
  operands: readonly Expression[],
  scope: Scope,
  environment: Environment,
  deferred: Deferred,
): Expression {
  const outer = new Correlation(scope);
  const relation = environment.resolveQuery(query, { ...environment, outer, depth: environment.depth + 1 });
  const plan = withoutOrder(relation.plan);
  const columns = relation.fields.map(({ attribute }) => attribute);
  const parameters = outer.parametersOf(plan, position);
  const subquery = { plan, parameters, hint: relation.hint, position };
  const reads = parameters.map(({ attribute }) => attribute.name).join(', ');

  switch (use) {
    case 'scalar': {
      if (columns.length !== 1)
        throw new SqlError(`A scalar subquery must give one column, not ${columns.length}`, position);
      if (parameters.length === 0) return scalarSubquery(plan, columns[0]!.type);
      const attributes = [newAttribute(`scalarsubquery(${reads})`, columns[0]!.type)];
      return deferred.add({ kind: 'scalar subquery', subquery, attributes, position });
    }
    case 'exists': {
      const attributes = [newAttribute(`exists(${reads})`, BOOLEAN, false)];
      if (parameters.length === 0)
        return deferred.add({ kind: 'value', value: hasRows(plan), attributes, position });
      const test = { ...subquery, operands: [], columns: [], matchesUnknown: false };
      return deferred.add({ kind: 'subquery', test, attributes, position });
    }
    case 'in': {
      refuseMaps(columns, 'IN', position);
      const types = columnTypes([operands, columns], 'IN', position);
      const cast = (values: readonly Expression[]): Expression[] =>
        values.map((value, i) => castTo(types[i]!, value));
      const name = `(${operands.map((operand) => display(operand, 'name')).join(', ')} IN (listquery(${reads})))`;
      const add = (negatable?: Attribute): Attribute =>
        deferred.add({
          kind: 'subquery',
          test: { ...subquery, operands: cast(operands), columns: cast(columns), matchesUnknown: !negatable },
          attributes: [newAttribute(name, BOOLEAN, false)],
          negatable,
          position,
        });
      return add(add());
    }
  }
}

function hasRows(plan: LogicalPlan): Expression {
  const first: LogicalPlan = {
    kind: 'limit',
    child: project(plan, [named('col', literal(true, BOOLEAN))]),
    limit: 1,
  };
  return call('isnotnull', BOOLEAN, scalarSubquery(first, BOOLEAN));
}
