import type { Position } from '../../../spark/sql/sql-error.js';
import type { Syntax, SyntaxOf } from '../ast.js';
import { type Cursor, MAX_NESTING } from '../cursor.js';

const QUERY_STARTS = ['SELECT', 'WITH', 'VALUES', 'TABLE'];
const AFTER_QUERY = [')', 'UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'ORDER', 'LIMIT'];

/** Tells `((SELECT 1) UNION (SELECT 2))` from `((SELECT 1) + 2)` by what follows each inner parenthesis. */
export function seesSubquery(cursor: Cursor, from = 0): boolean {
  let open = 0;
  while (open <= MAX_NESTING && cursor.sees('(', from + open)) open++;
  if (open === 0 || !QUERY_STARTS.some((word) => cursor.sees(word, from + open))) return false;
  // VALUES and TABLE are also fine names for a column.
  if ([',', ')'].some((mark) => cursor.sees(mark, from + open + 1))) return false;

  for (let ahead = from + open, depth = open; open > 1 && cursor.peek(ahead).kind !== 'end'; ahead++) {
    if (cursor.sees('(', ahead)) depth++;
    if (!cursor.sees(')', ahead) || --depth >= open) continue;
    if (!AFTER_QUERY.some((word) => cursor.sees(word, ahead + 1))) return false;
    open = depth;
  }
  return true;
}

/** `tested` is what stands before IN. */
export function parseSubquery(
  cursor: Cursor,
  use: SyntaxOf<'subquery'>['use'],
  position: Position,
  tested?: Syntax,
): Syntax {
  const operands = tested?.kind === 'call' && tested.name === 'struct' ? tested.args : tested ? [tested] : [];
  return { kind: 'subquery', use, query: cursor.parenthesized(() => cursor.query()), operands, position };
}
