import type { Position } from '../../../spark/sql/sql-error.js';
import type { Hint, Select, SelectItem, Source } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseArguments } from '../expressions/operands.js';
import { parseWindow } from '../expressions/parse-window.js';
import { parseGroupBy } from './parse-group-by.js';
import { parseSelectItem } from './parse-select-item.js';
import { parseFrom } from './parse-source.js';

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
  const where = cursor.accept('WHERE') ? cursor.expression() : undefined;
  const groupBy = cursor.accept('GROUP BY') ? parseGroupBy(cursor) : undefined;
  const having = cursor.accept('HAVING') ? cursor.expression() : undefined;
  const windows = cursor.accept('WINDOW') ? parseWindowClause(cursor) : [];
  return { kind: 'select', hints, distinct, items, from, where, groupBy, having, windows, position };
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
