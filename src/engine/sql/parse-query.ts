import { unsupported } from '../sql-error.js';
import type {
  Alias,
  Hint,
  JoinType,
  NamedQuery,
  OrderItem,
  Query,
  QueryBody,
  Select,
  SelectItem,
  Source,
} from './ast.js';
import type { Cursor } from './cursor.js';
import { parseArguments, parseExpression } from './parse-expression.js';

/** Words that start the next clause, and so are no alias unless AS comes first. */
const NOT_ALIASES = new Set(
  `ANTI CLUSTER CROSS DISTRIBUTE EXCEPT FROM FULL GROUP HAVING INNER INTERSECT JOIN LATERAL LEFT LIMIT MINUS
   NATURAL OFFSET ON ORDER PIVOT RIGHT SELECT SEMI SORT TABLESAMPLE UNION UNPIVOT USING WHERE WINDOW`.split(
    /\s+/,
  ),
);

const JOINS: readonly (readonly [JoinType, ...phrases: string[]])[] = [
  ['Inner', 'JOIN', 'INNER JOIN'],
  ['Cross', 'CROSS JOIN'],
  ['LeftOuter', 'LEFT JOIN', 'LEFT OUTER JOIN'],
  ['RightOuter', 'RIGHT JOIN', 'RIGHT OUTER JOIN'],
  ['FullOuter', 'FULL JOIN', 'FULL OUTER JOIN'],
  ['LeftSemi', 'SEMI JOIN', 'LEFT SEMI JOIN'],
  ['LeftAnti', 'ANTI JOIN', 'LEFT ANTI JOIN'],
];

export function parseQuery(cursor: Cursor): Query {
  return cursor.nested(() => {
    const { position } = cursor;
    cursor.refuse('WITH RECURSIVE');
    const ctes = cursor.accept('WITH') ? cursor.list(() => parseCte(cursor)) : [];
    const body = parseUnion(cursor);
    const orderBy = cursor.accept('ORDER BY') ? cursor.list(() => parseOrderItem(cursor)) : [];
    cursor.refuse('SORT BY', 'CLUSTER BY', 'DISTRIBUTE BY', 'WINDOW');
    const limit = cursor.accept('LIMIT') && !cursor.accept('ALL') ? parseExpression(cursor) : undefined;
    cursor.refuse('OFFSET');
    return { kind: 'query', ctes, body, orderBy, limit, position };
  });
}

/** A name with optional column names, such as `t(a, b)`. */
export function parseAlias(cursor: Cursor): Alias {
  const { position } = cursor;
  const name = cursor.name();
  return { name, columns: cursor.sees('(') ? parseNames(cursor) : undefined, position };
}

function parseNames(cursor: Cursor): string[] {
  return cursor.parenthesized(() => cursor.list(() => cursor.name()));
}

function seesAlias(cursor: Cursor): boolean {
  return cursor.accept('AS') || (cursor.seesName() && !NOT_ALIASES.has(cursor.keyword));
}

function parseCte(cursor: Cursor): NamedQuery {
  const alias = parseAlias(cursor);
  cursor.expect('AS');
  return { alias, query: cursor.parenthesized(() => parseQuery(cursor)) };
}

function parseOrderItem(cursor: Cursor): OrderItem {
  const value = parseExpression(cursor);
  const descending = !cursor.accept('ASC') && cursor.accept('DESC');
  const nullsFirst = cursor.accept('NULLS FIRST') || (!cursor.accept('NULLS LAST') && !descending);
  return { value, descending, nullsFirst };
}

function parseUnion(cursor: Cursor): QueryBody {
  let body = parseTerm(cursor);
  for (let { position } = cursor; cursor.accept('UNION'); { position } = cursor) {
    const distinct = cursor.accept('DISTINCT') || !cursor.accept('ALL');
    // A run of UNION ALL stays flat, however long it is.
    const earlier: QueryBody[] = body.kind === 'union' && !body.distinct ? body.inputs : [body];
    if (distinct) cursor.deepen();
    body = { kind: 'union', inputs: [...earlier, parseTerm(cursor)], distinct, position };
  }
  cursor.refuse('INTERSECT', 'EXCEPT', 'MINUS');
  return body;
}

function parseTerm(cursor: Cursor): QueryBody {
  const { position } = cursor;
  if (cursor.sees('(')) return cursor.parenthesized(() => parseQuery(cursor));
  if (!cursor.sees('VALUES')) return parseSelect(cursor);
  const from = parseAliasedSource(cursor);
  const items = [{ value: { kind: 'star', position } } as const];
  return { kind: 'select', hints: [], distinct: false, items, from, groupBy: [], position };
}

function parseSelect(cursor: Cursor): Select {
  const { position } = cursor;
  cursor.expect('SELECT');
  const hints = parseHints(cursor);
  const distinct = !cursor.accept('ALL') && cursor.accept('DISTINCT');
  const items = cursor.list((): SelectItem => {
    const value = parseExpression(cursor);
    return { value, alias: value.kind !== 'star' && seesAlias(cursor) ? cursor.name() : undefined };
  });
  const from = cursor.accept('FROM') ? cursor.nested(() => parseFrom(cursor)) : undefined;
  const where = cursor.accept('WHERE') ? parseExpression(cursor) : undefined;
  cursor.refuse('GROUP BY ALL', 'GROUP BY GROUPING SETS');
  const groupBy = cursor.accept('GROUP BY') ? cursor.list(() => parseExpression(cursor)) : [];
  cursor.refuse('WITH ROLLUP', 'WITH CUBE', 'GROUPING SETS');
  const having = cursor.accept('HAVING') ? parseExpression(cursor) : undefined;
  return { kind: 'select', hints, distinct, items, from, where, groupBy, having, position };
}

function parseHints(cursor: Cursor): Hint[] {
  const hints: Hint[] = [];
  while (cursor.accept('/*+')) {
    while (!cursor.accept('*/')) {
      const { position } = cursor;
      const name = cursor.name().toUpperCase();
      hints.push({ name, args: cursor.sees('(') ? parseArguments(cursor) : [], position });
      cursor.accept(',');
      cursor.deepen();
    }
  }
  return hints;
}

function parseFrom(cursor: Cursor): Source {
  let source = parseJoins(cursor);
  for (;;) {
    cursor.deepen();
    const { position } = cursor;
    if (cursor.accept(','))
      source = { kind: 'join', type: 'Inner', left: source, right: parseJoins(cursor), position };
    else if (cursor.accept('LATERAL VIEW')) {
      const outer = cursor.accept('OUTER');
      const generator = parseExpression(cursor);
      const name = cursor.sees('AS') ? '' : cursor.name();
      const columns = seesAlias(cursor) ? cursor.list(() => cursor.name()) : undefined;
      source = {
        kind: 'lateralView',
        source,
        generator,
        outer,
        alias: { name, columns, position },
        position,
      };
    } else return source;
  }
}

function parseJoins(cursor: Cursor): Source {
  let left = parseAliasedSource(cursor);
  for (;;) {
    cursor.deepen();
    const { position } = cursor;
    cursor.refuse('NATURAL', 'PIVOT', 'UNPIVOT', 'TABLESAMPLE');
    const type = JOINS.find(([, ...phrases]) => phrases.some((phrase) => cursor.accept(phrase)))?.[0];
    if (!type) return left;
    const right = parseAliasedSource(cursor);
    const on = cursor.accept('ON') ? parseExpression(cursor) : undefined;
    const using = !on && cursor.accept('USING') ? parseNames(cursor) : undefined;
    left = { kind: 'join', type, left, right, on, using, position };
  }
}

function parseAliasedSource(cursor: Cursor): Source {
  const source = parseSource(cursor);
  return seesAlias(cursor)
    ? { kind: 'aliased', source, alias: parseAlias(cursor), position: source.position }
    : source;
}

function parseSource(cursor: Cursor): Source {
  const { position } = cursor;
  cursor.refuse('LATERAL');
  if (cursor.accept('VALUES')) {
    const rows = cursor.list(() => (cursor.sees('(') ? parseArguments(cursor) : [parseExpression(cursor)]));
    const body = { kind: 'values', rows, position } as const;
    return { kind: 'subquery', query: { kind: 'query', ctes: [], body, orderBy: [], position }, position };
  }
  if (cursor.sees('(')) {
    const isQuery = ['SELECT', 'WITH', 'VALUES', '('].some((word) => cursor.sees(word, 1));
    return cursor.parenthesized(() =>
      isQuery
        ? { kind: 'subquery', query: parseQuery(cursor), position }
        : cursor.nested(() => parseJoins(cursor)),
    );
  }
  const name = cursor.name();
  if (cursor.sees('.')) throw unsupported('tables in files or databases', position);
  return cursor.sees('(')
    ? { kind: 'function', name, args: parseArguments(cursor), position }
    : { kind: 'table', name, position };
}
