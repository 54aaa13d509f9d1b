/** The operands of operators, predicates and calls. */
import type { Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';

/** Binding powers: an operator with a higher one binds tighter. */
// prettier-ignore
export const POWER = {
  or: 1, and: 2, not: 3, predicate: 4, comparison: 5,
  bitOr: 6, bitXor: 7, bitAnd: 8, shift: 9, sum: 10, product: 11, sign: 12, postfix: 13,
};

/** Parses one side of a predicate, such as LIKE or BETWEEN. */
export const parseOperand = (cursor: Cursor): Syntax => cursor.expression(POWER.predicate);

export function parseArguments(cursor: Cursor): Syntax[] {
  return cursor.parenthesized(() => (cursor.sees(')') ? [] : cursor.list(() => cursor.expression())));
}
