/** The arithmetic operators, each over every family of types that it takes. */
import { STRING, TIMESTAMP } from '../../data-type.js';
import { castTo } from '../expression.js';
import { ON_DATETIMES } from './datetime/arithmetic.js';
import { attempted, type FunctionTable, overloaded, type ScalarFunction, shorthand } from './definition.js';
import { ON_NUMBERS } from './numbers/arithmetic.js';
import { ON_DECIMALS } from './numbers/decimal-arithmetic.js';

type Name = keyof typeof ON_NUMBERS;

const operator = (name: Name): ScalarFunction =>
  overloaded(ON_DECIMALS[name], ON_NUMBERS[name], ...ON_DATETIMES[name]);

/** Spark declares these nullable even in ANSI mode, and its plans show it. */
const dividing = (name: Name): ScalarFunction => ({ ...operator(name), nulls: 'adds' });

/** A string beside an interval is read as a timestamp, and the result is a string again. */
function shifting(name: Name): ScalarFunction {
  return {
    ...operator(name),
    ...shorthand(2, (apply, ...args) => {
      if (!['string', 'interval'].every((kind) => args.some(({ type }) => type.kind === kind)))
        return undefined;
      const read = args.map((arg) => (arg.type.kind === 'string' ? castTo(TIMESTAMP, arg) : arg));
      return castTo(STRING, apply(name, ...read));
    }),
  };
}

export const OPERATORS: FunctionTable = {
  '+': shifting('+'),
  '-': shifting('-'),
  '*': operator('*'),
  '/': dividing('/'),
  '%': dividing('%'),
  div: dividing('div'),
  pmod: dividing('pmod'),
  negative: operator('negative'),
  positive: operator('positive'),
  abs: operator('abs'),
  try_add: attempted(operator('+')),
  try_subtract: attempted(operator('-')),
  try_multiply: attempted(operator('*')),
  try_divide: attempted(operator('/')),
  try_mod: attempted(operator('%')),
};
