import { SqlError } from '../../../spark/sql/sql-error.js';
import { type DataType, typeName } from '../../data-type.js';
import { constantValue } from '../constant.js';
import { type Call, castTo, type Expression, literal } from '../expression.js';
import { canonicalName } from './aliases.js';
import { FUNCTIONS } from './catalog.js';
import { type ScalarFunction, typesOf } from './definition.js';

export const functionNamed = (spelling: string): ScalarFunction | undefined =>
  FUNCTIONS.get(canonicalName(spelling));

export function withDefaults(spelling: string, given: readonly Expression[]): Expression[] {
  const defaults = functionNamed(spelling)?.defaults ?? {};
  const args = [...given];
  while (args.length in defaults) args.push(defaults[args.length]!);
  return args;
}

/** Calls a scalar function with the defaults and casts that Spark would add. Its errors have no position. */
export function applyFunction(spelling: string, ...given: Expression[]): Expression {
  const { expand, resolve, implement, constantAt } = functionNamed(spelling)!;
  const args = withDefaults(spelling, given).map((arg, i) => (i === constantAt ? folded(arg) : arg));
  const expanded = expand?.(args, applyFunction);
  if (expanded) return expanded;

  const signature = resolve?.(typesOf(args), args);
  if (!signature)
    throw new SqlError(`Cannot apply ${spelling} to (${typesOf(given).map(typeName).join(', ')})`);
  const cast = args.map((arg, i) => converted(arg, signature.parameters[i]!));
  const call: Call = { kind: 'call', name: canonicalName(spelling), type: signature.returns, args: cast };
  // This throws for a bad constant pattern, before any task runs.
  implement?.(call);
  return call;
}

function folded(argument: Expression): Expression {
  const value = constantValue(argument);
  return value === undefined ? argument : literal(value, argument.type);
}

function converted(argument: Expression, type: DataType): Expression {
  if (argument.kind !== 'lambda') return castTo(type, argument);
  return { ...argument, type, args: [castTo(type, argument.args[0]!)] };
}
