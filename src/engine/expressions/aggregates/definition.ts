import { BOOLEAN, type DataType, INT } from '../../data-type.js';
import { type AggregateCall, call, conjunction, type Expression, literal } from '../expression.js';
import { type Fold, structOfTypes } from './folds.js';

export interface AggregateFunction {
  /**
   * The arguments with their implicit casts, and the result's type. Returns undefined if the function does not take
   * these arguments.
   */
  readonly resolve: (args: readonly Expression[]) => Pick<AggregateCall, 'args' | 'type'> | undefined;
  readonly folds: (...args: Expression[]) => Fold[];
  readonly finish: (folded: readonly Expression[], aggregate: AggregateCall) => Expression;
  readonly isObject?: boolean;
  /** DISTINCT cannot change its result. */
  readonly ignoresDuplicates?: boolean;
  /** Its second argument says whether NULLs are skipped, and IGNORE NULLS sets that. */
  readonly maySkipNulls?: boolean;
}

export type AggregateTable = Readonly<Record<string, AggregateFunction>>;

export function operandsOf({ args, filtered }: AggregateCall): {
  args: readonly Expression[];
  filter?: Expression;
} {
  return filtered ? { args: args.slice(0, -1), filter: args.at(-1) } : { args };
}

/** Packs several values into a struct, as a fold's single input. The struct is not NULL even if the values are. */
export const pack = (...values: Expression[]): Expression =>
  call('struct', structOfTypes(values.map(({ type }) => type)), ...values);

export const unpack = (packed: Expression, type: DataType): Expression =>
  call('field', type, packed, literal(0, INT));

/** NULL if any of `required` is. */
export function whenPresent(required: readonly Expression[], value: Expression): Expression {
  return call(
    'case',
    value.type,
    conjunction(required.map((arg) => call('isnotnull', BOOLEAN, arg)))!,
    value,
  );
}
