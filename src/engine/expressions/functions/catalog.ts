import type { Expression } from '../expression.js';
import { ARITHMETIC } from './arithmetic.js';
import { ARRAYS } from './arrays.js';
import { caster } from './cast.js';
import type { ScalarFunction } from './definition.js';
import { PREDICATES } from './predicates.js';
import { STRINGS } from './strings.js';

/** A cast's type is written, not derived from its argument, so the analyzer builds it directly. */
const cast: ScalarFunction = {
  resolve: () => undefined,
  implement: ({ args, type }) => caster(args[0]!.type, type),
};

export const FUNCTIONS: ReadonlyMap<string, ScalarFunction> = new Map(
  Object.entries({ ...ARITHMETIC, ...PREDICATES, ...STRINGS, ...ARRAYS, cast }),
);

/** Whether a NULL in any argument makes the call NULL. */
export function propagatesNull(name: string): boolean {
  const { nulls } = FUNCTIONS.get(name)!;
  return nulls === undefined || nulls === 'adds';
}

export function isNullable(node: Expression): boolean {
  if (node.kind === 'attribute') return node.nullable;
  if (node.kind === 'literal') return node.value === null;
  if (node.kind === 'aggregate') return node.name !== 'count';
  if (node.kind !== 'call') return node.kind === 'input';
  const { nulls } = FUNCTIONS.get(node.name)!;
  if (nulls === 'adds' || (node.name === 'case' && node.args.length % 2 === 0)) return true;
  return nulls !== 'removes' && node.args.some(isNullable);
}
