/** What may follow a call: FILTER, IGNORE NULLS and OVER. */
import type { FrameEnd, FrameSpec, OrderItem, Syntax, SyntaxOf, WindowSpec } from '../ast.js';
import type { Cursor } from '../cursor.js';

export function parseCallSuffixes(cursor: Cursor, bare: SyntaxOf<'call'>): Syntax {
  cursor.refuse('WITHIN GROUP');
  let call = bare;
  if (cursor.accept('FILTER ( WHERE')) {
    call = { ...call, filter: cursor.expression() };
    cursor.expect(')');
  }
  if (cursor.accept('IGNORE NULLS')) call = { ...call, ignoreNulls: true };
  else if (cursor.accept('RESPECT NULLS')) call = { ...call, ignoreNulls: false };
  if (!cursor.accept('OVER')) return call;
  return { kind: 'window', call, over: parseWindow(cursor), position: call.position };
}

/** Returns a specification, or the name of one in the WINDOW clause. */
export function parseWindow(cursor: Cursor): WindowSpec | string {
  if (!cursor.sees('(')) return cursor.name();
  return cursor.parenthesized(() => {
    if (cursor.seesName() && cursor.sees(')', 1)) return cursor.name();
    const isPartitioned = cursor.accept('PARTITION BY') || cursor.accept('DISTRIBUTE BY');
    const partitionBy = isPartitioned ? cursor.list(() => cursor.expression()) : [];
    const orderBy = cursor.accept('ORDER BY') || cursor.accept('SORT BY') ? parseOrder(cursor) : [];
    return { partitionBy, orderBy, frame: parseFrame(cursor) };
  });
}

export function parseOrder(cursor: Cursor): OrderItem[] {
  return cursor.list(() => {
    const value = cursor.expression();
    const descending = !cursor.accept('ASC') && cursor.accept('DESC');
    const nullsFirst = cursor.accept('NULLS FIRST') || (!cursor.accept('NULLS LAST') && !descending);
    return { value, descending, nullsFirst };
  });
}

function parseFrame(cursor: Cursor): FrameSpec | undefined {
  const { position, keyword } = cursor;
  if (!cursor.accept('ROWS') && !cursor.accept('RANGE')) return undefined;
  const unit = keyword === 'ROWS' ? 'rows' : 'range';
  if (!cursor.accept('BETWEEN')) return { unit, start: parseFrameEnd(cursor), end: 'current', position };
  const start = parseFrameEnd(cursor);
  cursor.expect('AND');
  return { unit, start, end: parseFrameEnd(cursor), position };
}

function parseFrameEnd(cursor: Cursor): FrameEnd {
  if (cursor.accept('CURRENT ROW')) return 'current';
  const offset = cursor.accept('UNBOUNDED') ? undefined : cursor.expression();
  const preceding = cursor.accept('PRECEDING');
  if (!preceding && !cursor.accept('FOLLOWING')) throw cursor.unexpected('PRECEDING or FOLLOWING');
  return { offset, preceding };
}
