/** The FROM clause. As in Spark, a comma binds as tightly as JOIN. */
import type { JoinType, Source, Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseArguments } from '../expressions/operands.js';
import { seesSubquery } from '../expressions/parse-subquery.js';
import { parseAlias, parseNames, parseTable, startsAlias } from '../parse-names.js';
import { parseSelectItem } from './parse-select-item.js';

const JOINS: readonly (readonly [JoinType, ...phrases: string[]])[] = [
  ['Inner', 'JOIN', 'INNER JOIN'],
  ['Cross', 'CROSS JOIN'],
  ['LeftOuter', 'LEFT JOIN', 'LEFT OUTER JOIN'],
  ['RightOuter', 'RIGHT JOIN', 'RIGHT OUTER JOIN'],
  ['FullOuter', 'FULL JOIN', 'FULL OUTER JOIN'],
  ['LeftSemi', 'SEMI JOIN', 'LEFT SEMI JOIN'],
  ['LeftAnti', 'ANTI JOIN', 'LEFT ANTI JOIN'],
];

export function parseFrom(cursor: Cursor): Source {
  let source = parseAliasedSource(cursor);
  for (;;) {
    cursor.deepen();
    cursor.refuse('UNPIVOT', 'TABLESAMPLE');
    const extended =
      parseLateralView(cursor, source) ?? parsePivot(cursor, source) ?? parseJoin(cursor, source);
    if (!extended) return source;
    source = extended;
  }
}

function parseJoin(cursor: Cursor, left: Source): Source | undefined {
  const { position } = cursor;
  const isComma = cursor.accept(',');
  const isNatural = !isComma && cursor.accept('NATURAL');
  const type = isComma
    ? 'Inner'
    : JOINS.find(([, ...phrases]) => phrases.some((phrase) => cursor.accept(phrase)))?.[0];
  if (!type && isNatural) throw cursor.unexpected('JOIN');
  if (!type) return undefined;

  const lateral = cursor.accept('LATERAL');
  const join = { kind: 'join', type, left, right: parseAliasedSource(cursor), lateral, position } as const;
  if (isComma) return join;
  if (isNatural) return { ...join, using: 'natural' };
  if (cursor.accept('ON')) return { ...join, on: cursor.expression() };
  return cursor.accept('USING') ? { ...join, using: parseNames(cursor) } : join;
}

function parseLateralView(cursor: Cursor, source: Source): Source | undefined {
  const { position } = cursor;
  if (!cursor.accept('LATERAL VIEW')) return undefined;
  const outer = cursor.accept('OUTER');
  const generator = cursor.expression();
  const name = cursor.sees('AS') ? '' : cursor.name();
  const columns = startsAlias(cursor) ? cursor.list(() => cursor.name()) : undefined;
  return { kind: 'lateralView', source, generator, outer, alias: { name, columns, position }, position };
}

function parsePivot(cursor: Cursor, source: Source): Source | undefined {
  const { position } = cursor;
  if (!cursor.accept('PIVOT')) return undefined;
  const name = (): Syntax => ({ kind: 'name', position: cursor.position, parts: [cursor.name()] });
  return cursor.parenthesized(() => {
    const aggregates = cursor.list(() => parseSelectItem(cursor));
    cursor.expect('FOR');
    const columns = cursor.sees('(') ? cursor.parenthesized(() => cursor.list(name)) : [name()];
    cursor.expect('IN');
    const values = cursor.parenthesized(() => cursor.list(() => parseSelectItem(cursor)));
    return { kind: 'pivot', source, aggregates, columns, values, position };
  });
}

export function parseAliasedSource(cursor: Cursor): Source {
  const source = parseSource(cursor);
  return startsAlias(cursor)
    ? { kind: 'aliased', source, alias: parseAlias(cursor), position: source.position }
    : source;
}

function parseSource(cursor: Cursor): Source {
  const { position } = cursor;
  if (cursor.accept('VALUES')) {
    const body = { kind: 'values', rows: cursor.list(() => parseRow(cursor)), position } as const;
    return { kind: 'subquery', query: { kind: 'query', ctes: [], body, orderBy: [], position }, position };
  }
  if (seesSubquery(cursor))
    return { kind: 'subquery', query: cursor.parenthesized(() => cursor.query()), position };
  if (cursor.sees('(')) return cursor.parenthesized(() => cursor.nested(() => parseFrom(cursor)));
  if (!cursor.sees('(', 1)) return parseTable(cursor);
  return { kind: 'function', name: cursor.name().toLowerCase(), args: parseArguments(cursor), position };
}

function parseRow(cursor: Cursor): Syntax[] {
  const row = cursor.expression();
  return row.kind === 'call' && row.name === 'struct' ? row.args : [row];
}
