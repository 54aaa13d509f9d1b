/** VALUES and set operations, which both stack rows and so need one type for each column. */
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import { commonType, type DataType, typeName } from '../../data-type.js';
import { castTo, type Expression, newAttribute } from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel/kernel.js';
import { deduplicate, type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';
import { compareBags, compareSets, union } from '../../logical/set-operations.js';
import type { SetOperation, Syntax } from '../../sql/ast.js';
import { refuseMaps } from '../expressions/refuse-maps.js';
import { resolveScalar } from '../expressions/resolve-expression.js';
import { fieldOf, type Relation } from '../names/scope.js';

export function resolveValues(syntax: readonly Syntax[][], position: Position): Relation {
  const cells = syntax.map((row) => row.map((cell) => resolveScalar(cell, [], 'VALUES')));
  const types = columnTypes(cells, 'VALUES', position);
  // Unlike UNION, VALUES does not turn a string into a number.
  if (cells.some((row) => row.some(({ type }, i) => type.kind === 'string' && types[i]!.kind !== 'string')))
    throw new SqlError('A column of VALUES mixes strings with other types', position);
  const rows = cells.map((row) => row.map((cell, i) => evaluateConstant(castTo(types[i]!, cell))));
  const columns = types.map((type, i) =>
    newAttribute(
      `col${i + 1}`,
      type,
      rows.some((row) => row[i] === null),
    ),
  );
  return { plan: { kind: 'values', columns, rows }, fields: columns.map(fieldOf) };
}

export function resolveSetOperation(operation: SetOperation, inputs: readonly Relation[]): Relation {
  const rows = inputs.map(({ fields }) => fields.map(({ attribute }) => attribute));
  const types = columnTypes(rows, operation.operator, operation.position);
  const children = inputs.map(({ plan, fields }) =>
    project(
      plan,
      fields.map(({ name, attribute }, i) => named(name, castTo(types[i]!, attribute))),
    ),
  );
  const plan = combine(operation, children);
  if (plan.kind !== 'union') refuseMaps(outputOf(plan), operation.operator, operation.position);
  return { plan, fields: outputOf(plan).map(fieldOf) };
}

function combine({ operator, distinct }: SetOperation, children: readonly LogicalPlan[]): LogicalPlan {
  if (operator !== 'UNION')
    return (distinct ? compareSets : compareBags)(operator, children[0]!, children[1]!);
  const all = union(children);
  return distinct ? deduplicate(all, outputOf(all)) : all;
}

export function columnTypes(
  rows: readonly (readonly Expression[])[],
  clause: string,
  position: Position,
): DataType[] {
  const [first = []] = rows;
  if (rows.some(({ length }) => length !== first.length))
    throw new SqlError(`The parts of ${clause} have different numbers of columns`, position);
  return first.map((_, i) => {
    const types = rows.map((row) => row[i]!.type);
    const common = commonType(types);
    if (common) return common;
    throw new SqlError(
      `Column ${i + 1} of ${clause} mixes ${[...new Set(types.map(typeName))].join(' and ')}`,
      position,
    );
  });
}
