import { SqlError } from '../../../spark/sql/sql-error.js';
import {
  commonType,
  type DataType,
  isDatetime,
  isNested,
  isNumeric,
  sameType,
  type Value,
} from '../../data-type.js';
import { unsupported } from '../../unsupported.js';
import type { Call, Expression } from '../expression.js';

/** The types to cast the arguments to, and the type of the result. */
export interface Signature {
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
}

/** Returns undefined if the function does not take such arguments. */
export type Resolver = (types: readonly DataType[], args: readonly Expression[]) => Signature | undefined;

/** The signature has already fixed the arguments' types, so each implementation declares its own parameter types. */
export type Implementation = (...values: never[]) => Value;

/** Calls a function by name, with the casts that its arguments need. */
export type Apply = (name: string, ...args: Expression[]) => Expression;

export interface ScalarFunction {
  /** Rewrites the call in terms of other functions. If it returns undefined, `resolve` is used. */
  readonly expand?: (args: readonly Expression[], apply: Apply) => Expression | undefined;
  readonly resolve?: Resolver;
  /** Absent for the functions that may skip an argument, such as CASE. The kernel writer generates those itself. */
  readonly implement?: (call: Call) => Implementation;
  /** JavaScript to use in place of `implement`, over the names of the arguments. `share` names a value. */
  readonly inline?: (call: Call, args: string[], share: (value: unknown) => string) => string | undefined;
  /**
   * By default the result is NULL exactly when an argument is, and the implementation sees no NULL.
   * `adds`: the same, but it may also return NULL. `handles`: it sees NULLs and may return one.
   * `removes`: it sees NULLs and never returns one.
   */
  readonly nulls?: 'adds' | 'handles' | 'removes';
  /** The values of optional arguments, by position. Spark shows them in a column's name. */
  readonly defaults?: Readonly<Record<number, Expression>>;
  /** The types of the parameters of a lambda that follows arguments of these types, if one belongs there. */
  readonly lambda?: (before: readonly DataType[], count: number) => readonly DataType[] | undefined;
  /** The position of an argument that `resolve` needs as a literal, but that may be any constant. */
  readonly constantAt?: number;
  readonly isRandom?: boolean;
}

export type FunctionTable = Readonly<Record<string, ScalarFunction>>;

/**
 * Spark casts an argument implicitly if it would cast the value when storing it in a column, and always from a
 * string.
 */
export function isAssignable(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (from.kind === 'array' && to.kind === 'array') return isAssignable(from.element, to.element);
  if (isNested(from) || isNested(to)) return false;
  if (from.kind === 'string' || to.kind === 'string') return true;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

export function takes(
  parameters: readonly DataType[],
  returns: DataType,
  required = parameters.length,
): Resolver {
  return (types) =>
    types.length >= required &&
    types.length <= parameters.length &&
    types.every((type, i) => isAssignable(type, parameters[i]!))
      ? { parameters, returns }
      : undefined;
}

/**
 * All arguments are cast to their common type. `returns` maps that type to the result's type, or to undefined to
 * reject it.
 */
export function takesAlike(
  [fewest, most]: readonly [number, number],
  returns: (common: DataType) => DataType | undefined,
): Resolver {
  return (types) => {
    const common = types.length >= fewest && types.length <= most ? commonType(types) : undefined;
    const result = common && returns(common);
    return result && { parameters: types.map(() => common), returns: result };
  };
}

/** For a signature that depends on the type of the first argument. */
export function given(resolverFor: (first: DataType) => Resolver | false | undefined): Resolver {
  return (types, args) => {
    const resolve = types[0] && resolverFor(types[0]);
    return resolve ? resolve(types, args) : undefined;
  };
}

/** A function of fixed types, whose result is NULL only if an argument is. */
export function plain(
  parameters: readonly DataType[],
  returns: DataType,
  run: Implementation,
): ScalarFunction {
  return { resolve: takes(parameters, returns), implement: () => run };
}

/** Like `plain`, but the function may return NULL for some arguments. */
export function partial(
  parameters: readonly DataType[],
  returns: DataType,
  run: Implementation,
): ScalarFunction {
  return { ...plain(parameters, returns, run), nulls: 'adds' };
}

/** A function of `arity` arguments that is another way to write an expression. */
export function shorthand(
  arity: number,
  write: (apply: Apply, ...args: Expression[]) => Expression | undefined,
): ScalarFunction {
  return { expand: (args, apply) => (args.length === arity ? write(apply, ...args) : undefined) };
}

/** For the string functions that in Spark have a second form, on bytes. */
export function refuseBinary([first]: readonly Expression[]): undefined {
  if (first?.type.kind === 'binary') throw unsupported('this function on BINARY');
}

/**
 * Uses the first overload that takes the arguments. That overload must also be the first to take them after they are
 * cast.
 */
export function overloaded(...forms: ScalarFunction[]): ScalarFunction {
  const formFor = (args: readonly Expression[]): ScalarFunction | undefined =>
    forms.find(({ resolve }) => resolve!(typesOf(args), args));
  return {
    resolve: (types, args) => formFor(args)?.resolve!(types, args),
    implement: (call) => formFor(call.args)!.implement!(call),
    inline: (call, args, share) => formFor(call.args)!.inline?.(call, args, share),
  };
}

/** The `try_` form of a function gives NULL where the function fails, but not where an argument does. */
export function attempted(strict: ScalarFunction): ScalarFunction {
  const implement = (call: Call): Implementation => {
    const run = strict.implement!(call);
    return (...values) => {
      try {
        return run(...values);
      } catch (error) {
        if (error instanceof SqlError) return null;
        throw error;
      }
    };
  };
  return { resolve: strict.resolve, implement, nulls: 'adds' };
}

/**
 * Compiles a pattern once for consecutive rows that share it. A constant pattern is compiled at once, so that a bad
 * one is refused early.
 */
export function prepared<T>(
  argument: Expression | undefined,
  prepare: (text: string) => T,
): (text: string) => T {
  let last: { text: string; result: T } | undefined;
  const get = (text: string): T =>
    (last?.text === text ? last : (last = { text, result: prepare(text) })).result;
  if (argument?.kind === 'literal' && typeof argument.value === 'string') get(argument.value);
  return get;
}

export const typesOf = (args: readonly Expression[]): DataType[] => args.map(({ type }) => type);
