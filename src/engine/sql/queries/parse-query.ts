/** A query: its CTEs, its set operations, and the clauses that apply to the whole. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { unsupported } from '../../unsupported.js';
import type { Arrangement, NamedQuery, Query, QueryBody, SetOperation } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseOrder } from '../expressions/parse-window.js';
import { parseAlias, parseTable } from '../parse-names.js';
import { parseSelect, selectAll } from './parse-select.js';
import { parseAliasedSource } from './parse-source.js';

export function parseQuery(cursor: Cursor): Query {
  return cursor.nested(() => {
    const { position } = cursor;
    const ctes = parseCtes(cursor);
    const body = parseSetOperations(cursor, ['UNION', 'EXCEPT', 'MINUS'], parseIntersections);
    const arrangement = parseArrangement(cursor);
    cursor.refuse('WINDOW');
    const limit = cursor.accept('LIMIT') && !cursor.accept('ALL') ? cursor.expression() : undefined;
    const offset = cursor.accept('OFFSET') ? cursor.expression() : undefined;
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

function parseCte(cursor: Cursor): NamedQuery {
  const alias = parseAlias(cursor);
  cursor.accept('AS');
  return { alias, query: cursor.parenthesized(() => cursor.query()) };
}

function parseArrangement(cursor: Cursor): Arrangement {
  if (cursor.accept('ORDER BY')) return { orderBy: parseOrder(cursor) };
  const isClustered = cursor.accept('CLUSTER BY');
  const keys = isClustered || cursor.accept('DISTRIBUTE BY') ? cursor.list(() => cursor.expression()) : [];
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
  if (cursor.sees('(')) return cursor.parenthesized(() => cursor.query());
  if (cursor.sees('FROM')) throw unsupported('a query that starts with FROM', position);
  if (cursor.accept('TABLE')) return selectAll(position, parseTable(cursor));
  return cursor.sees('VALUES') ? selectAll(position, parseAliasedSource(cursor)) : parseSelect(cursor);
}
