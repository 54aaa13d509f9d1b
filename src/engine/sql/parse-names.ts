/** Table names, aliases and lists of column names. */
import { unsupported } from '../unsupported.js';
import type { Alias, SourceOf } from './ast.js';
import type { Cursor } from './cursor.js';

/** Words that start the next clause, and so are no alias unless AS comes first. */
const NOT_ALIASES = new Set(
  `ANTI CLUSTER CROSS DISTRIBUTE EXCEPT FOR FROM FULL GROUP HAVING INNER INTERSECT JOIN LATERAL LEFT LIMIT MINUS
   NATURAL OFFSET ON ORDER PIVOT RIGHT SELECT SEMI SORT TABLESAMPLE UNION UNPIVOT USING WHERE WINDOW`.split(
    /\s+/,
  ),
);

export function parseTable(cursor: Cursor): SourceOf<'table'> {
  const { position } = cursor;
  const parts = [cursor.name()];
  while (cursor.accept('.')) parts.push(cursor.name());
  return { kind: 'table', name: parts.pop()!, database: parts, position };
}

/** Parses the name of a table. The engine has only the database `default`. */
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

/** Whether an alias comes next. Consumes the AS, if there is one. */
export function startsAlias(cursor: Cursor): boolean {
  return cursor.accept('AS') || (cursor.seesName() && !NOT_ALIASES.has(cursor.keyword));
}
