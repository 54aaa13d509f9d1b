import { Cursor } from './cursor.js';
import { parseExpression } from './expressions/parse-expression.js';
import { parseQuery } from './queries/parse-query.js';

/** A cursor at the start of a text of Spark SQL. */
export function cursorOver(source: string): Cursor {
  return new Cursor(source, { expression: parseExpression, query: parseQuery });
}
