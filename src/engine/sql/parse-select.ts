import type { Position } from '../../spark/sql/sql-error.js';
import type { Hint, Select, SelectItem, Source } from './ast.js';
import type { Cursor } from './cursor.js';
import { parseArguments, parseExpression } from './parse-expression.js';
import { parseGroupBy } from './parse-group-by.js';
import { parseNames, startsAlias } from './parse-query.js';
import { parseFrom } from './parse-source.js';
import { seesSubquery } from './parse-subquery.js';
import { parseWindow } from './parse-window.js';

export function selectAll(position: Position, from?: Source): Select {
  const items: SelectItem[] = [{ value: { kind: 'star', path: [], position } }];
  return { kind: 'select', hints: [], distinct: false, items, from, position };
}

export function parseSelect(cursor: Cursor): Select {
  const { position } = cursor;
  cursor.expect('SELECT');
  const hints = parseHints(cursor);
  const distinct = !cursor.accept('ALL') && cursor.accept('DISTINCT');
  const items = cursor.list(() => parseSelectItem(cursor));
  const from = cursor.accept('FROM') ? cursor.nested(() => parseFrom(cursor)) : undefined;
  const where = cursor.accept('WHERE') ? parseExpression(cursor) : undefined;
  const groupBy = cursor.accept('GROUP BY') ? parseGroupBy(cursor) : undefined;
  const having = cursor.accept('HAVING') ? parseExpression(cursor) : undefined;
  const windows = cursor.accept('WINDOW') ? parseWindowClause(cursor) : [];
  return { kind: 'select', hints, distinct, items, from, where, groupBy, having, windows, position };
}

export function parseSelectItem(cursor: Cursor): SelectItem {
  const value = parseExpression(cursor);
  if (value.kind === 'star') {
    const leavesOut = !seesSubquery(cursor, 1) && cursor.sees('(', 1) && cursor.accept('EXCEPT');
    return { value, except: leavesOut ? parseArguments(cursor) : [] };
  }
  // No clause ends after its first word, so there even OFFSET or WINDOW is an alias.
  const isLastWord = cursor.seesName() && (cursor.sees(',', 1) || cursor.sees('FROM', 1));
  if (!startsAlias(cursor) && !isLastWord) return { value };
  return { value, aliases: cursor.sees('(') ? parseNames(cursor) : [cursor.name()] };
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

function parseWindowClause(cursor: Cursor): Select['windows'] {
  return cursor.list(() => {
    const name = cursor.name();
    cursor.expect('AS');
    return { name, window: parseWindow(cursor) };
  });
}
