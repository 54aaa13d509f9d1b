/** A query: its CTEs, its set operations, and the clauses that apply to the whole. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { unsupported } from '../unsupported.js';
import type { Alias, Arrangement, NamedQuery, Query, QueryBody, SetOperation } from './ast.js';
import type { Cursor } from './cursor.js';
import { parseExpression } from './parse-expression.js';
import { parseSelect, selectAll } from './parse-select.js';
import { parseAliasedSource, parseTable } from './parse-source.js';
import { parseOrder } from './parse-window.js';

/** Words that start the next clause, and so are no alias unless AS comes first. */
const NOT_ALIASES = new Set(
  `ANTI CLUSTER CROSS DISTRIBUTE EXCEPT FOR FROM FULL GROUP HAVING INNER INTERSECT JOIN LATERAL LEFT LIMIT MINUS
   NATURAL OFFSET ON ORDER PIVOT RIGHT SELECT SEMI SORT TABLESAMPLE UNION UNPIVOT USING WHERE WINDOW`.split(
    /\s+/,
  ),
);

export function parseQuery(cursor: Cursor): Query {
  return cursor.nested(() => {
    const { position } = cursor;
    const ctes = parseCtes(cursor);
    const body = parseSetOperations(cursor, ['UNION', 'EXCEPT', 'MINUS'], parseIntersections);
    const arrangement = parseArrangement(cursor);
    cursor.refuse('WINDOW');
    const limit = cursor.accept('LIMIT') && !cursor.accept('ALL') ? parseExpression(cursor) : undefined;
    const offset = cursor.accept('OFFSET') ? parseExpression(cursor) : undefined;
    if (cursor.sees('| >')) throw unsupported('the pipe operator |>', cursor.position);
    return { kind: 'query', ctes, body, ...arrangement, limit, offset, position };
  });
}

export function parseCtes(cursor: Cursor): NamedQuery[] {
  cursor.refuse('WITH RECURSIVE');
  const ctes = cursor.accept('WITH') ? cursor.list(() => parseCte(cursor)) : [];
  const names = new Set<string>();
  for (const { name, position } of ctes.map(({ alias }) => alias)) {
    if (names.has(name)) throw new SqlError(`WITH defines ${name} twice`, position);
    names.add(name);
  }
  return ctes;
}

/** The name of a table in the one database that there is. */
export function parseTableName(cursor: Cursor): string {
  const { name, database = [], position } = parseTable(cursor);
  if (isDefaultDatabase(database)) return name;
  throw unsupported('databases other than default', position);
}

export function isDefaultDatabase(parts: readonly string[]): boolean {
  return ['', 'default', 'spark_catalog.default'].includes(parts.join('.').toLowerCase());
}

/** A name with optional column names, such as `t(a, b)`. */
export function parseAlias(cursor: Cursor): Alias {
  const { position } = cursor;
  const name = cursor.name();
  return { name, columns: cursor.sees('(') ? parseNames(cursor) : undefined, position };
}

export function parseNames(cursor: Cursor): string[] {
  return cursor.parenthesized(() => cursor.list(() => cursor.name()));
}

/** Takes the AS, if there is one. */
export function startsAlias(cursor: Cursor): boolean {
  return cursor.accept('AS') || (cursor.seesName() && !NOT_ALIASES.has(cursor.keyword));
}

function parseCte(cursor: Cursor): NamedQuery {
  const alias = parseAlias(cursor);
  cursor.accept('AS');
  return { alias, query: cursor.parenthesized(() => parseQuery(cursor)) };
}

function parseArrangement(cursor: Cursor): Arrangement {
  if (cursor.accept('ORDER BY')) return { orderBy: parseOrder(cursor) };
  const isClustered = cursor.accept('CLUSTER BY');
  const keys =
    isClustered || cursor.accept('DISTRIBUTE BY') ? cursor.list(() => parseExpression(cursor)) : [];
  const clustering = isClustered ? keys.map((value) => ({ value, descending: false, nullsFirst: true })) : [];
  const orderBy = !isClustered && cursor.accept('SORT BY') ? parseOrder(cursor) : clustering;
  return { orderBy, distributeBy: keys, withinPartitions: true };
}

function parseIntersections(cursor: Cursor): QueryBody {
  return parseSetOperations(cursor, ['INTERSECT'], parseTerm);
}

function parseSetOperations(
  cursor: Cursor,
  words: readonly string[],
  parseOperand: (cursor: Cursor) => QueryBody,
): QueryBody {
  let body = parseOperand(cursor);
  while (words.includes(cursor.keyword)) {
    const { position, keyword } = cursor;
    cursor.next();
    const operator = (keyword === 'MINUS' ? 'EXCEPT' : keyword) as SetOperation['operator'];
    const distinct = cursor.accept('DISTINCT') || !cursor.accept('ALL');
    // A run of unions stays flat, however long it is, and removes duplicates once.
    const earlier: QueryBody[] =
      operator === 'UNION' &&
      body.kind === 'setOperation' &&
      body.operator === 'UNION' &&
      (distinct || !body.distinct)
        ? body.inputs
        : [body];
    if (earlier.length === 1) cursor.deepen();
    body = { kind: 'setOperation', operator, inputs: [...earlier, parseOperand(cursor)], distinct, position };
  }
  return body;
}

function parseTerm(cursor: Cursor): QueryBody {
  const { position } = cursor;
  if (cursor.sees('(')) return cursor.parenthesized(() => parseQuery(cursor));
  if (cursor.sees('FROM')) throw unsupported('a query that starts with FROM', position);
  if (cursor.accept('TABLE')) return selectAll(position, parseTable(cursor));
  return cursor.sees('VALUES') ? selectAll(position, parseAliasedSource(cursor)) : parseSelect(cursor);
}
