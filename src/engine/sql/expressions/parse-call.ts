/** Calls by name, among them those that have keywords between their arguments. */
import type { Position } from '../../../spark/sql/sql-error.js';
import { STRING } from '../../data-type.js';
import { callSyntax, type Syntax, type SyntaxOf } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseType } from '../parse-type.js';
import { parseOperand } from './operands.js';
import { parseCallSuffixes } from './parse-window.js';

/** The words that may stand in place of each comma. */
const SEPARATORS = new Map([
  ['substring', ['FROM', 'FOR']],
  ['substr', ['FROM', 'FOR']],
  ['overlay', ['PLACING', 'FROM', 'FOR']],
]);
const TRIMS = new Map(Object.entries({ BOTH: 'trim', LEADING: 'ltrim', TRAILING: 'rtrim' }));
/** With three arguments, these take a unit of time as a bare word. */
const BY_UNIT = new Map([
  ...['timestampadd', 'dateadd', 'date_add'].map((name) => [name, 'timestampadd'] as const),
  ...['timestampdiff', 'datediff', 'date_diff', 'timediff'].map((name) => [name, 'timestampdiff'] as const),
]);

/** Starts after the opening parenthesis. */
export function parseCall(cursor: Cursor, name: string, position: Position): Syntax {
  const syntax = parseInside(cursor, name, position);
  cursor.expect(')');
  return syntax.kind === 'call' ? parseCallSuffixes(cursor, syntax) : syntax;
}

function parseInside(cursor: Cursor, name: string, position: Position): Syntax {
  switch (name) {
    case 'cast':
    case 'try_cast': {
      const operand = cursor.expression();
      cursor.expect('AS');
      return { kind: 'cast', operand, type: parseType(cursor), isLenient: name === 'try_cast', position };
    }
    case 'extract': {
      if (!cursor.sees('FROM', 1)) break;
      const field = word(cursor.position, cursor.next().text);
      cursor.next();
      return callSyntax(name, position, field, cursor.expression());
    }
    case 'position': {
      const part = parseOperand(cursor);
      if (cursor.accept('IN')) return callSyntax('locate', position, part, cursor.expression());
      cursor.expect(',');
      return callSyntax(name, position, part, ...cursor.list(() => cursor.expression()));
    }
    case 'trim':
      return parseTrim(cursor, position);
    case 'struct':
      return cursor.sees(')') ? callSyntax(name, position) : parseRow(cursor, position);
  }
  return withUnit(parsePlainCall(cursor, name, position));
}

function parsePlainCall(cursor: Cursor, name: string, position: Position): SyntaxOf<'call'> {
  const distinct = cursor.accept('DISTINCT');
  if (cursor.sees('ALL') && cursor.seesName(1)) cursor.next();
  const args = cursor.sees(')') ? [] : [cursor.expression()];
  const separators = SEPARATORS.get(name) ?? [];
  while (cursor.accept(',') || cursor.accept(separators[args.length - 1] ?? ','))
    args.push(cursor.expression());
  return { kind: 'call', name, args, distinct, position };
}

function withUnit(call: SyntaxOf<'call'>): Syntax {
  const [unit, ...rest] = call.args;
  const name = BY_UNIT.get(call.name);
  if (!name || unit?.kind !== 'name' || rest.length !== 2) return call;
  return { ...call, name, args: [word(unit.position, unit.parts.join('.')), ...rest] };
}

function parseTrim(cursor: Cursor, position: Position): Syntax {
  const side = cursor.sees(')', 1) ? undefined : TRIMS.get(cursor.keyword);
  if (side) cursor.next();
  const args = cursor.sees('FROM') ? [] : [cursor.expression()];
  if (cursor.accept('FROM') || cursor.accept(',')) args.push(cursor.expression());
  return callSyntax(side ?? 'trim', position, ...args);
}

/** The members of `struct(a, b AS c)` or of `(a, b AS c)`. */
export function parseRow(cursor: Cursor, position: Position): SyntaxOf<'call'> {
  const members = cursor.list(() => ({
    value: cursor.expression(),
    alias: cursor.accept('AS') ? cursor.name() : undefined,
  }));
  const args = members.map(({ value }) => value);
  return { kind: 'call', name: 'struct', args, aliases: members.map(({ alias }) => alias), position };
}

export const word = (position: Position, value: string): Syntax => ({
  kind: 'literal',
  type: STRING,
  value,
  position,
});
