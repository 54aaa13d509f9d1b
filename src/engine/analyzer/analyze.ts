/** Turns a parsed query into a logical plan, or says what is wrong with it and where. */
import type { Settings } from '../../spark/settings.js';
import { commonType, type DataType, typeName } from '../data-type.js';
import { castTo, type Expression, newAttribute } from '../expressions/expression.js';
import { isNullable } from '../expressions/functions/catalog.js';
import { evaluateConstant } from '../expressions/kernel.js';
import { type LogicalPlan, named, project } from '../logical/plan.js';
import type { NamedQuery, OrderItem, Query, QueryBody, Syntax } from '../sql/ast.js';
import { MAX_NESTING } from '../sql/cursor.js';
import { type Position, SqlError } from '../sql-error.js';
import type { Environment, Views } from './environment.js';
import { resolveInteger, resolveScalar } from './resolve-expression.js';
import { deduplicate } from './resolve-grouping.js';
import { resolveSelect } from './resolve-select.js';
import { resolveNamedQuery } from './resolve-source.js';
import { fieldOf, type Relation } from './scope.js';

/** Views that each use the one before twice double the plan at every step. */
const MAX_EXPANDED_QUERIES = 5000;

export function analyze(query: Query, views: Views, settings: Settings): Relation {
  const environment = newEnvironment(views, settings);
  return environment.resolveQuery(query, environment);
}

/** Fails as a query of the view would. */
export function checkView(view: NamedQuery, views: Views, settings: Settings): void {
  resolveNamedQuery(view, { ...newEnvironment(views, settings), expanding: [view.alias.name.toLowerCase()] });
}

function newEnvironment(views: Views, settings: Settings): Environment {
  let expanded = 0;
  const resolveWithinLimits: Environment['resolveQuery'] = (query, environment) => {
    if (environment.depth > MAX_NESTING)
      throw new SqlError(
        `With its views, the statement nests more than ${MAX_NESTING} levels deep`,
        query.position,
      );
    if (++expanded > MAX_EXPANDED_QUERIES)
      throw new SqlError(
        `With its views, the statement has more than ${MAX_EXPANDED_QUERIES} subqueries`,
        query.position,
      );
    return resolveQuery(query, environment);
  };
  return { settings, views, ctes: new Map(), expanding: [], depth: 0, resolveQuery: resolveWithinLimits };
}

function resolveQuery({ ctes, body, orderBy, limit }: Query, outer: Environment): Relation {
  const environment = ctes.reduce(
    (before, definition): Environment => ({
      ...before,
      ctes: new Map(before.ctes).set(definition.alias.name.toLowerCase(), {
        definition,
        environment: before,
      }),
    }),
    outer,
  );
  const relation =
    body.kind === 'select'
      ? resolveSelect(body, orderBy, environment)
      : sorted(resolveBody(body, environment), orderBy);
  return limit ? { ...relation, plan: limited(relation.plan, resolveLimit(limit)) } : relation;
}

function resolveBody(body: QueryBody, environment: Environment): Relation {
  switch (body.kind) {
    case 'query':
      return environment.resolveQuery(body, environment);
    case 'select':
      return resolveSelect(body, [], environment);
    case 'values':
      return resolveValues(body.rows, body.position);
    case 'union': {
      const inner = { ...environment, depth: environment.depth + 1 };
      const union = resolveUnion(
        body.inputs.map((input) => resolveBody(input, inner)),
        body.position,
      );
      return body.distinct
        ? {
            ...union,
            plan: deduplicate(
              union.plan,
              union.fields.map(({ attribute }) => attribute),
            ),
          }
        : union;
    }
  }
}

function sorted(relation: Relation, orderBy: readonly OrderItem[]): Relation {
  if (orderBy.length === 0) return relation;
  const order = orderBy.map((item) => {
    const { value: syntax } = item;
    if (syntax.kind !== 'literal' || syntax.type.kind !== 'int')
      return { ...item, value: resolveScalar(syntax, relation.fields, 'this ORDER BY') };
    const field = relation.fields[Number(syntax.value) - 1];
    if (!field) throw new SqlError(`There is no column at position ${String(syntax.value)}`, syntax.position);
    return { ...item, value: field.attribute };
  });
  return { ...relation, plan: { kind: 'sort', child: relation.plan, order } };
}

function resolveLimit(syntax: Syntax): number {
  const limit = Number(resolveInteger(syntax, 'LIMIT'));
  if (limit < 0) throw new SqlError('LIMIT cannot be negative', syntax.position);
  return limit;
}

/** The limit goes directly above a sort, so that the planner can keep only the first rows. */
function limited(plan: LogicalPlan, limit: number): LogicalPlan {
  if (plan.kind === 'project' && plan.child.kind === 'sort')
    return { ...plan, child: limited(plan.child, limit) };
  return { kind: 'limit', child: plan, limit };
}

function columnTypes(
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

function resolveValues(syntax: readonly Syntax[][], position: Position): Relation {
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

function resolveUnion(inputs: readonly Relation[], position: Position): Relation {
  const rows = inputs.map(({ fields }) => fields.map(({ attribute }) => attribute));
  const types = columnTypes(rows, 'UNION', position);
  const columns = inputs[0]!.fields.map(({ name }, i) =>
    newAttribute(
      name,
      types[i]!,
      rows.some((row) => isNullable(row[i]!)),
    ),
  );
  const children = inputs.map(({ plan, fields }) =>
    project(
      plan,
      fields.map(({ name, attribute }, i) => named(name, castTo(types[i]!, attribute))),
    ),
  );
  return { plan: { kind: 'union', children, columns }, fields: columns.map(fieldOf) };
}
