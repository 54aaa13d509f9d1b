/** The tests that follow their subject: IS, IN, LIKE and BETWEEN. */
import type { Position } from '../../../spark/sql/sql-error.js';
import { callSyntax as call, type Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseArguments, parseOperand } from './operands.js';
import { parseSubquery, seesSubquery } from './parse-subquery.js';

export function parsePredicate(cursor: Cursor, left: Syntax): Syntax {
  const { position } = cursor;
  const is = cursor.accept('IS');
  const negated = cursor.accept('NOT');
  const polarized = (test: Syntax, negate = negated): Syntax => (negate ? call('not', position, test) : test);

  if (is) {
    if (cursor.accept('NULL') || cursor.accept('UNKNOWN'))
      return call(negated ? 'isnotnull' : 'isnull', position, left);
    if (cursor.accept('DISTINCT FROM'))
      return polarized(call('<=>', position, left, parseOperand(cursor)), !negated);
    if (cursor.sees('TRUE') || cursor.sees('FALSE'))
      return polarized(call('<=>', position, left, parseOperand(cursor)));
    throw cursor.unexpected('NULL, TRUE, FALSE or DISTINCT FROM');
  }
  if (cursor.accept('IN')) {
    if (seesSubquery(cursor)) return polarized(parseSubquery(cursor, 'in', position, left));
    return polarized({ kind: 'call', name: 'in', args: [left, ...parseArguments(cursor)], position });
  }
  if (cursor.accept('RLIKE') || cursor.accept('REGEXP'))
    return polarized(call('rlike', position, left, parseOperand(cursor)));
  if (cursor.sees('LIKE') || cursor.sees('ILIKE')) {
    const name = cursor.next().text.toLowerCase();
    return parsePatterns(cursor, (...args) => polarized(call(name, position, left, ...args)));
  }
  cursor.expect('BETWEEN');
  const low = parseOperand(cursor);
  cursor.expect('AND');
  return polarized(call('between', position, left, low, parseOperand(cursor)));
}

function parsePatterns(cursor: Cursor, test: (...args: Syntax[]) => Syntax): Syntax {
  const { position, keyword } = cursor;
  if (['ANY', 'SOME', 'ALL'].includes(keyword) && cursor.sees('(', 1)) {
    cursor.next();
    if (cursor.sees('( )')) throw cursor.unexpected('at least one pattern');
    const tests = parseArguments(cursor).map((pattern) => test(pattern));
    return joined(keyword === 'ALL' ? 'and' : 'or', tests, position);
  }
  const pattern = parseOperand(cursor);
  return cursor.accept('ESCAPE') ? test(pattern, parseOperand(cursor)) : test(pattern);
}

/** The tree is balanced, so that it stays shallow however long the list is. */
function joined(name: string, tests: readonly Syntax[], position: Position): Syntax {
  if (tests.length === 1) return tests[0]!;
  const halves = [tests.slice(0, tests.length >> 1), tests.slice(tests.length >> 1)];
  return call(name, position, ...halves.map((half) => joined(name, half, position)));
}
