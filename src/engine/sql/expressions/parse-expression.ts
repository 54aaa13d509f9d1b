/** A Pratt parser: each infix operator has a binding power, and takes what binds tighter as its operand. */
import type { Position } from '../../../spark/sql/sql-error.js';
import { BOOLEAN, STRING, VOID } from '../../data-type.js';
import { callSyntax as call, type Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseType } from '../parse-type.js';
import { POWER } from './operands.js';
import { parseCall, parseRow, word } from './parse-call.js';
import { parseNumber } from './parse-literal.js';
import { parsePredicate } from './parse-predicate.js';
import { parseSubquery, seesSubquery } from './parse-subquery.js';
import { parseTypedLiteral } from './parse-typed-literal.js';

const INFIX = new Map(
  Object.entries({
    OR: POWER.or,
    AND: POWER.and,
    'IS NOT IN LIKE BETWEEN RLIKE REGEXP ILIKE': POWER.predicate,
    '= == <=> <> != < <= > >=': POWER.comparison,
    '|': POWER.bitOr,
    '^': POWER.bitXor,
    '&': POWER.bitAnd,
    '<< >> >>>': POWER.shift,
    '+ - ||': POWER.sum,
    '* / % DIV': POWER.product,
    ':: [ .': POWER.postfix,
  }).flatMap(([operators, power]) => operators.split(' ').map((operator) => [operator, power] as const)),
);
const SYNONYMS: Readonly<Record<string, string>> = { '==': '=', '||': 'concat', '[': '[]' };
const CLAUSE_WORDS = new Set(['SELECT', 'FROM', 'WHERE', 'HAVING', 'UNION', 'WHEN', 'THEN', 'ELSE', 'AS']);

export function parseExpression(cursor: Cursor, floor: number): Syntax {
  return cursor.nested(() => {
    let left = parsePrefix(cursor);
    for (let power; (power = INFIX.get(nextOperator(cursor).join('')) ?? 0) > floor;) {
      left = power === POWER.predicate ? parsePredicate(cursor, left) : parseInfix(cursor, left, power);
      cursor.deepen();
    }
    return left;
  });
}

/** `>>` also closes nested types, so the lexer leaves each bracket a token of its own. */
function nextOperator(cursor: Cursor): string[] {
  const tokens = [cursor.keyword];
  while (/^[<>]$/.test(cursor.keyword) && cursor.sees(cursor.keyword, tokens.length))
    tokens.push(cursor.keyword);
  return tokens;
}

function parseInfix(cursor: Cursor, left: Syntax, power: number): Syntax {
  const { position } = cursor;
  const tokens = nextOperator(cursor);
  const operator = tokens.join('');
  cursor.expect(tokens.join(' '));
  if (operator === '::') return { kind: 'cast', operand: left, type: parseType(cursor), position };
  if (operator === '.') return call('[]', position, left, word(cursor.position, cursor.name()));
  const right = cursor.expression(operator === '[' ? 0 : power);
  if (operator === '[') cursor.expect(']');
  if (operator === '<>' || operator === '!=') return call('not', position, call('=', position, left, right));
  return call(SYNONYMS[operator] ?? operator.toLowerCase(), position, left, right);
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
  if (cursor.accept('NOT') || cursor.accept('!')) return call('not', position, cursor.expression(POWER.not));
  if (cursor.accept('-')) return call('negative', position, cursor.expression(POWER.sign));
  if (cursor.accept('+')) return call('positive', position, cursor.expression(POWER.sign));
  if (cursor.accept('~')) return call('~', position, cursor.expression(POWER.sign));
  if (cursor.accept('*')) return { kind: 'star', path: [], position };
  if (cursor.accept('CASE')) return parseCase(cursor, position);
  if (seesSubquery(cursor)) return parseSubquery(cursor, 'scalar', position);
  if (keyword === 'EXISTS' && seesSubquery(cursor, 1)) {
    cursor.next();
    return parseSubquery(cursor, 'exists', position);
  }
  if (seesLambda(cursor)) {
    const names = (): string[] => cursor.list(() => cursor.name());
    const parameters = keyword === '(' ? cursor.parenthesized(names) : [cursor.name()];
    cursor.expect('->');
    return { kind: 'lambda', parameters, body: cursor.expression(), position };
  }
  if (keyword !== '(') return parseTypedLiteral(cursor) ?? parseNamed(cursor);
  const row = cursor.parenthesized(() => parseRow(cursor, position));
  return row.args.length === 1 && !row.aliases?.[0] ? row.args[0]! : { ...row, isRow: true };
}

function seesLambda(cursor: Cursor): boolean {
  if (!cursor.sees('(')) return cursor.seesName() && cursor.sees('->', 1);
  let ahead = 1;
  while (cursor.seesName(ahead) && cursor.sees(',', ahead + 1)) ahead += 2;
  return cursor.sees(') ->', ahead + 1);
}

/** Returns `case(condition, value, ..., otherwise?)`. */
function parseCase(cursor: Cursor, position: Position): Syntax {
  const subject = cursor.sees('WHEN') ? undefined : cursor.expression();
  const args: Syntax[] = [];
  do {
    cursor.expect('WHEN');
    const test = cursor.expression();
    cursor.expect('THEN');
    args.push(subject ? call('=', test.position, subject, test) : test, cursor.expression());
  } while (cursor.sees('WHEN'));
  if (cursor.accept('ELSE')) args.push(cursor.expression());
  cursor.expect('END');
  return { kind: 'call', name: 'case', args, position };
}

function parseNamed(cursor: Cursor): Syntax {
  const { position, keyword } = cursor;
  if (!cursor.seesName() || CLAUSE_WORDS.has(keyword)) throw cursor.unexpected('an expression');
  const name = cursor.name();

  if (!cursor.accept('(')) {
    const parts = [name];
    while (cursor.accept('.')) {
      if (cursor.accept('*')) return { kind: 'star', path: parts, position };
      cursor.deepen();
      parts.push(cursor.name());
    }
    return { kind: 'name', parts, position };
  }

  return parseCall(cursor, name.toLowerCase(), position);
}
