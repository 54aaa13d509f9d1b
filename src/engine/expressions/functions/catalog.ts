import { isFloating } from '../../data-type.js';
import { argumentsOf, type Call, type Expression } from '../expression.js';
import { AGGREGATE_STEPS } from './aggregate-steps.js';
import { caster, tryCaster } from './cast.js';
import { ARRAYS } from './collections/arrays.js';
import { ELEMENTS } from './collections/elements.js';
import { LAMBDAS } from './collections/lambdas.js';
import { MAPS } from './collections/maps.js';
import { STRUCTS } from './collections/structs.js';
import { CONDITIONALS } from './conditionals.js';
import { DATETIME_CONVERSIONS } from './datetime/conversions.js';
import { DATETIME_FIELDS } from './datetime/fields.js';
import { DATETIME_SHIFTS } from './datetime/shifts.js';
import type { FunctionTable, ScalarFunction } from './definition.js';
import { BITS } from './numbers/bits.js';
import { MATH } from './numbers/math.js';
import { RANDOM } from './numbers/random.js';
import { ROUNDING } from './numbers/rounding.js';
import { OPERATORS } from './operators.js';
import { PREDICATES } from './predicates.js';
import { ENCODINGS } from './text/encodings.js';
import { FORMATTING } from './text/formatting.js';
import { HASHES } from './text/hashes.js';
import { JSON_FUNCTIONS } from './text/json.js';
import { REGULAR_EXPRESSIONS } from './text/regular-expressions.js';
import { SEARCHING } from './text/searching.js';
import { STRINGS } from './text/strings.js';
import { inlineWidening } from './widening.js';

/** A cast's type is written, not derived from its argument, so the analyzer builds it directly. */
const CASTS: FunctionTable = {
  cast: { implement: ({ args, type }) => caster(args[0]!.type, type), inline: inlineWidening },
  try_cast: { implement: ({ args, type }) => tryCaster(args[0]!.type, type), nulls: 'adds' },
};

/** The kernel sends these calls to the driver. As on Spark, a UDF is taken to be deterministic. */
const USER_FUNCTIONS: FunctionTable = { udf: { nulls: 'handles' } };

export const FUNCTIONS: ReadonlyMap<string, ScalarFunction> = new Map(
  [
    [CASTS, OPERATORS, PREDICATES, CONDITIONALS, MATH, ROUNDING, BITS, RANDOM],
    [STRINGS, SEARCHING, REGULAR_EXPRESSIONS, FORMATTING, ENCODINGS, HASHES, JSON_FUNCTIONS],
    [DATETIME_FIELDS, DATETIME_SHIFTS, DATETIME_CONVERSIONS],
    [ARRAYS, MAPS, STRUCTS, ELEMENTS, LAMBDAS, AGGREGATE_STEPS, USER_FUNCTIONS],
  ]
    .flat()
    .flatMap((table) => Object.entries(table)),
);

/** Whether a NULL in any argument makes the call NULL. */
export function propagatesNull(name: string): boolean {
  const { nulls } = FUNCTIONS.get(name)!;
  return nulls === undefined || nulls === 'adds';
}

/** Whether the call may be NULL when none of its arguments is. */
export function addsNull({ name, args, type }: Call): boolean {
  // No decimal is NaN or infinite, and Spark casts those to NULL.
  if (name === 'cast') return type.kind === 'decimal' && isFloating(args[0]!.type);
  return (
    FUNCTIONS.get(name)!.nulls === 'adds' || name === 'udf' || (name === 'case' && args.length % 2 === 0)
  );
}

export function isNullable(node: Expression): boolean {
  if (node.kind === 'attribute') return node.nullable;
  if (node.kind === 'literal') return node.value === null;
  if (node.kind === 'aggregate') return node.name !== 'count';
  if (node.kind !== 'call') return node.kind !== 'lambda';
  const { nulls } = FUNCTIONS.get(node.name)!;
  if (addsNull(node)) return true;
  if (node.name === 'coalesce') return node.args.every(isNullable);
  // A lambda may give NULL whatever it is given.
  const mayBeNull = (arg: Expression): boolean =>
    isNullable(arg) || (nulls === 'handles' && arg.kind === 'lambda');
  return nulls !== 'removes' && node.args.some(mayBeNull);
}

/** Whether the expression gives the same value each time. If not, it must not be copied or moved. */
export function isDeterministic(node: Expression): boolean {
  if (node.kind === 'call' && FUNCTIONS.get(node.name)?.isRandom) return false;
  return argumentsOf(node).every(isDeterministic);
}

/** Whether the driver may compute the expression. Only a task can draw a random value or call a UDF. */
export function isPure(node: Expression): boolean {
  if (node.kind === 'call' && (node.name === 'udf' || FUNCTIONS.get(node.name)?.isRandom)) return false;
  return argumentsOf(node).every(isPure);
}
