/** Turns a parsed query into a logical plan, or says what is wrong with it and where. */
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { newSeed } from '../expressions/functions/numbers/random.js';
import { inputsOf, type LogicalPlan } from '../logical/plan.js';
import type { NamedQuery, Query, QueryBody, Syntax } from '../sql/ast.js';
import { MAX_NESTING } from '../sql/cursor.js';
import { selectAll } from '../sql/queries/parse-select.js';
import { resolveSetOperation, resolveValues } from './clauses/resolve-rows.js';
import { resolveInteger } from './expressions/resolve-expression.js';
import type { Catalog, Environment } from './names/environment.js';
import type { Relation } from './names/scope.js';
import { resolveSelect, selectFrom } from './relations/resolve-select.js';
import { resolveNamedQuery } from './relations/resolve-source.js';

/** A chain of views that each use the previous view twice doubles the plan at every step. */
const MAX_EXPANDED_QUERIES = 5000;
/** Every rule recurses over the plan, and one level of nesting can add many steps to it. */
const MAX_PLAN_HEIGHT = 1000;

export function analyze(query: Query, catalog: Catalog, settings: Settings): Relation {
  const environment = newEnvironment(catalog, settings);
  return environment.resolveQuery(query, environment);
}

/** Throws whatever error a query on the view would throw. */
export function checkView(view: NamedQuery, catalog: Catalog, settings: Settings): void {
  resolveNamedQuery(view, {
    ...newEnvironment(catalog, settings),
    expanding: [view.alias.name.toLowerCase()],
  });
}

function newEnvironment(catalog: Catalog, settings: Settings): Environment {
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
    const relation = resolveQuery(query, environment);
    if (heightOf(relation.plan) <= MAX_PLAN_HEIGHT) return relation;
    throw new SqlError(`The statement's plan is more than ${MAX_PLAN_HEIGHT} steps deep`, query.position);
  };
  return { settings, catalog, ctes: new Map(), expanding: [], depth: 0, resolveQuery: resolveWithinLimits };
}

const heights = new WeakMap<LogicalPlan, number>();

function heightOf(plan: LogicalPlan): number {
  const height = heights.get(plan) ?? 1 + Math.max(0, ...inputsOf(plan).map(heightOf));
  heights.set(plan, height);
  return height;
}

function resolveQuery(query: Query, outer: Environment): Relation {
  const { ctes, body, limit, offset } = query;
  const environment = ctes.reduce(
    (before, definition): Environment => ({
      ...before,
      ctes: new Map(before.ctes).set(definition.alias.name.toLowerCase(), {
        definition,
        environment: before,
        seed: newSeed(),
        uses: { count: 0 },
      }),
    }),
    outer,
  );
  const relation =
    body.kind === 'select'
      ? resolveSelect(body, query, environment)
      : arranged(resolveBody(body, environment), query, environment);
  if (!limit && !offset) return relation;
  const plan: LogicalPlan = {
    kind: 'limit',
    child: relation.plan,
    limit: limit ? resolveRowCount(limit, 'LIMIT') : Infinity,
    offset: offset && resolveRowCount(offset, 'OFFSET'),
  };
  return { ...relation, plan };
}

function resolveBody(body: QueryBody, environment: Environment): Relation {
  const inner = { ...environment, depth: environment.depth + 1 };
  switch (body.kind) {
    case 'query':
      return environment.resolveQuery(body, inner);
    case 'select':
      return resolveSelect(body, { orderBy: [] }, environment);
    case 'values':
      return resolveValues(body.rows, body.position);
    case 'setOperation':
      return resolveSetOperation(
        body,
        body.inputs.map((input) => resolveBody(input, inner)),
      );
  }
}

function arranged(relation: Relation, query: Query, environment: Environment): Relation {
  if (query.orderBy.length === 0 && !query.distributeBy?.length) return relation;
  return selectFrom(relation, selectAll(query.position), query, environment);
}

function resolveRowCount(syntax: Syntax, clause: string): number {
  const count = Number(resolveInteger(syntax, clause));
  if (count >= 0 && count < 2 ** 31) return count;
  throw new SqlError(`${clause} cannot be negative or larger than an INT`, syntax.position);
}
