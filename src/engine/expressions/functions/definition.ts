import { commonType, type DataType, type Value } from '../../data-type.js';
import type { Call } from '../expression.js';

/** The types to cast the arguments to, and the type of the result. */
export interface Signature {
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
}

/** Gives nothing if the function does not take such arguments. */
export type Resolver = (types: readonly DataType[]) => Signature | undefined;

/** The signature has settled the arguments' types, so each implementation declares its own. */
export type Implementation = (...values: never[]) => Value;

export interface ScalarFunction {
  readonly resolve: Resolver;
  /** Absent from the forms that may skip an argument, which the kernel generator writes itself. */
  readonly implement?: (call: Call) => Implementation;
  /**
   * By default the result is NULL exactly when an argument is, and the implementation sees no NULL.
   * `adds`: the same, but it may also return NULL. `handles`: it sees NULLs and may return one.
   * `removes`: it sees NULLs and never returns one.
   */
  readonly nulls?: 'adds' | 'handles' | 'removes';
}

export type FunctionTable = Readonly<Record<string, ScalarFunction>>;

/** Spark casts an argument implicitly where it would on storing it in a column, and from any string. */
function isAssignable(from: DataType, to: DataType): boolean {
  if (from.kind === 'array') return false;
  if (from.kind === 'void' || from.kind === 'string' || to.kind === 'string') return true;
  return (from.kind === 'boolean') === (to.kind === 'boolean');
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

/** All arguments are cast to their common type, from which `returns` gives the result's or declines. */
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
