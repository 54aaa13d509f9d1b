/** A Pratt parser: each infix operator has a binding power, and takes what binds tighter as its operand. */
import { BOOLEAN, STRING, VOID } from '../data-type.js';
import { type Position, unsupported } from '../sql-error.js';
import type { Syntax } from './ast.js';
import type { Cursor } from './cursor.js';
import { parseNumber, parseType } from './parse-literal.js';

const POWER = { or: 1, and: 2, not: 3, predicate: 4, comparison: 5, sum: 6, product: 7, sign: 8, postfix: 9 };
const INFIX = new Map(
  Object.entries({
    OR: POWER.or,
    AND: POWER.and,
    'IS NOT IN LIKE BETWEEN RLIKE REGEXP ILIKE': POWER.predicate,
    '= == <=> <> != < <= > >=': POWER.comparison,
    '+ - || & | ^': POWER.sum,
    '* / % DIV': POWER.product,
    ':: [': POWER.postfix,
  }).flatMap(([operators, power]) => operators.split(' ').map((operator) => [operator, power] as const)),
);
const SYNONYMS: Readonly<Record<string, string>> = { '==': '=', '||': 'concat' };
const CLAUSE_WORDS = new Set(['SELECT', 'FROM', 'WHERE', 'HAVING', 'UNION', 'WHEN', 'THEN', 'ELSE', 'AS']);

function call(name: string, position: Position, ...args: Syntax[]): Syntax {
  return { kind: 'call', name, args, position };
}

export function parseExpression(cursor: Cursor, floor = 0): Syntax {
  return cursor.nested(() => {
    let left = parsePrefix(cursor);
    for (let power; (power = INFIX.get(cursor.keyword) ?? 0) > floor;) {
      left = power === POWER.predicate ? parsePredicate(cursor, left) : parseInfix(cursor, left, power);
      cursor.deepen();
    }
    return left;
  });
}

export function parseArguments(cursor: Cursor): Syntax[] {
  return cursor.parenthesized(() => (cursor.sees(')') ? [] : cursor.list(() => parseExpression(cursor))));
}

function parseInfix(cursor: Cursor, left: Syntax, power: number): Syntax {
  const { position, keyword } = cursor;
  if (['&', '|', '^', '['].includes(keyword)) throw unsupported(`the operator ${keyword}`, position);
  cursor.next();
  if (keyword === '::') return { kind: 'cast', operand: left, type: parseType(cursor), position };
  const right = parseExpression(cursor, power);
  if (keyword === '<>' || keyword === '!=') return call('not', position, call('=', position, left, right));
  return call(SYNONYMS[keyword] ?? keyword.toLowerCase(), position, left, right);
}

function parsePredicate(cursor: Cursor, left: Syntax): Syntax {
  const { position } = cursor;
  const operand = (): Syntax => parseExpression(cursor, POWER.predicate);
  const is = cursor.accept('IS');
  const negated = cursor.accept('NOT');
  const polarized = (test: Syntax, negate = negated): Syntax => (negate ? call('not', position, test) : test);

  if (is) {
    if (cursor.accept('NULL')) return call(negated ? 'isnotnull' : 'isnull', position, left);
    if (cursor.accept('DISTINCT FROM')) return polarized(call('<=>', position, left, operand()), !negated);
    if (cursor.sees('TRUE') || cursor.sees('FALSE'))
      return polarized(call('<=>', position, left, parsePrefix(cursor)));
    throw cursor.unexpected('NULL, TRUE, FALSE or DISTINCT FROM');
  }
  cursor.refuse('RLIKE', 'REGEXP', 'ILIKE', 'LIKE ANY', 'LIKE ALL', 'LIKE SOME');
  if (cursor.accept('IN'))
    return polarized({ kind: 'call', name: 'in', args: [left, ...parseArguments(cursor)], position });
  if (cursor.accept('LIKE')) {
    const pattern = operand();
    cursor.refuse('ESCAPE');
    return polarized(call('like', position, left, pattern));
  }
  cursor.expect('BETWEEN');
  const atLeast = call('>=', position, left, operand());
  cursor.expect('AND');
  return polarized(call('and', position, atLeast, call('<=', position, left, operand())));
}

function parsePrefix(cursor: Cursor): Syntax {
  const { position, keyword } = cursor;
  if (cursor.peek(keyword === '-' ? 1 : 0).kind === 'number') return parseNumber(cursor);
  if (cursor.peek().kind === 'string') {
    let value = '';
    while (cursor.peek().kind === 'string') value += cursor.next().text;
    return { kind: 'literal', type: STRING, value, position };
  }
  if (cursor.accept('NULL')) return { kind: 'literal', type: VOID, value: null, position };
  if (cursor.accept('TRUE') || cursor.accept('FALSE'))
    return { kind: 'literal', type: BOOLEAN, value: keyword === 'TRUE', position };
  if (cursor.accept('NOT') || cursor.accept('!'))
    return call('not', position, parseExpression(cursor, POWER.not));
  if (cursor.accept('-')) return call('negative', position, parseExpression(cursor, POWER.sign));
  if (cursor.accept('+')) return call('positive', position, parseExpression(cursor, POWER.sign));
  if (cursor.accept('*')) return { kind: 'star', position };
  if (cursor.accept('CASE')) return parseCase(cursor, position);
  if (cursor.accept('CAST (')) {
    const operand = parseExpression(cursor);
    cursor.expect('AS');
    const type = parseType(cursor);
    cursor.expect(')');
    return { kind: 'cast', operand, type, position };
  }
  if (seesLambda(cursor)) {
    const names = (): string[] => cursor.list(() => cursor.name());
    const parameters = keyword === '(' ? cursor.parenthesized(names) : [cursor.name()];
    cursor.expect('->');
    return { kind: 'lambda', parameters, body: parseExpression(cursor), position };
  }
  if (keyword === '(') return cursor.parenthesized(() => parseExpression(cursor));
  return parseNamed(cursor);
}

function seesLambda(cursor: Cursor): boolean {
  if (!cursor.sees('(')) return cursor.seesName() && cursor.sees('->', 1);
  let ahead = 1;
  while (cursor.seesName(ahead) && cursor.sees(',', ahead + 1)) ahead += 2;
  return cursor.sees(') ->', ahead + 1);
}

/** Gives `case(condition, value, ..., otherwise?)`. */
function parseCase(cursor: Cursor, position: Position): Syntax {
  const subject = cursor.sees('WHEN') ? undefined : parseExpression(cursor);
  const args: Syntax[] = [];
  do {
    cursor.expect('WHEN');
    const test = parseExpression(cursor);
    cursor.expect('THEN');
    args.push(subject ? call('=', test.position, subject, test) : test, parseExpression(cursor));
  } while (cursor.sees('WHEN'));
  if (cursor.accept('ELSE')) args.push(parseExpression(cursor));
  cursor.expect('END');
  return { kind: 'call', name: 'case', args, position };
}

function parseNamed(cursor: Cursor): Syntax {
  const { position, keyword } = cursor;
  if (['SELECT', 'WITH'].includes(keyword) && cursor.sees('(', -1))
    throw unsupported('subquery expressions', position);
  if (!cursor.seesName() || CLAUSE_WORDS.has(keyword)) throw cursor.unexpected('an expression');
  cursor.refuse('INTERVAL', 'TRY_CAST', 'EXTRACT (');
  const name = cursor.name();

  if (cursor.peek().kind === 'string') throw unsupported(`${keyword} literals`, position);
  if (cursor.accept('. *')) return { kind: 'star', qualifier: name, position };
  if (cursor.accept('.')) return { kind: 'name', qualifier: name, name: cursor.name(), position };
  if (!cursor.accept('(')) return { kind: 'name', name, position };

  const distinct = cursor.accept('DISTINCT');
  const args = cursor.sees(')') ? [] : cursor.list(() => parseExpression(cursor));
  cursor.expect(')');
  if (cursor.sees('OVER')) throw unsupported('window functions (OVER)', cursor.position);
  if (cursor.sees('FILTER (')) throw unsupported('FILTER on an aggregate', cursor.position);
  return { kind: 'call', name: name.toLowerCase(), args, distinct, position };
}
