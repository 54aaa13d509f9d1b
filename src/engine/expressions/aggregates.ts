/** Each aggregate function as a few simple folds, which run before a shuffle and merge after it. */
import { BIGINT, BOOLEAN, type DataType, DOUBLE, isIntegral } from '../data-type.js';
import { type AggregateCall, call, castTo, type Expression, literal } from './expression.js';

export type FoldName = 'count' | 'sum' | 'min' | 'max';

export interface Fold {
  readonly name: FoldName;
  readonly input: Expression;
}

interface AggregateFunction {
  /** Gives nothing if the function does not take such an argument. */
  readonly returns: (argument: DataType) => DataType | undefined;
  readonly folds: (argument: Expression, returns: DataType) => Fold[];
  /** The result, from the merged folds. */
  readonly finish: (...folded: Expression[]) => Expression;
}

const isSummable = ({ kind }: DataType): boolean => kind !== 'boolean' && kind !== 'array';
const ZERO = literal(0n, BIGINT);

function extreme(name: FoldName): AggregateFunction {
  return { returns: (type) => type, folds: (input) => [{ name, input }], finish: (value) => value };
}

export const AGGREGATES: ReadonlyMap<string, AggregateFunction> = new Map(
  Object.entries<AggregateFunction>({
    min: extreme('min'),
    max: extreme('max'),
    count: {
      returns: () => BIGINT,
      folds: (input) => [{ name: 'count', input }],
      finish: (count) => call('coalesce', BIGINT, count, ZERO),
    },
    sum: {
      returns: (type) => (isIntegral(type) ? BIGINT : isSummable(type) ? DOUBLE : undefined),
      folds: (input, returns) => [{ name: 'sum', input: castTo(returns, input) }],
      finish: (sum) => sum,
    },
    avg: {
      returns: (type) => (isSummable(type) ? DOUBLE : undefined),
      folds: (input) => [
        { name: 'sum', input: castTo(DOUBLE, input) },
        { name: 'count', input },
      ],
      finish: (sum, count) =>
        call('case', DOUBLE, call('>', BOOLEAN, count, ZERO), call('/', DOUBLE, sum, castTo(DOUBLE, count))),
    },
  }),
);

export function foldsOf({ name, args, type }: AggregateCall): Fold[] {
  return AGGREGATES.get(name)!.folds(args[0]!, type);
}

export function finish({ name }: AggregateCall, folded: readonly Expression[]): Expression {
  return AGGREGATES.get(name)!.finish(...folded);
}

export const foldType = ({ name, input }: Fold): DataType => (name === 'count' ? BIGINT : input.type);

/** The fold that combines partial results of `name`. */
export const mergeOf = (name: FoldName): FoldName => (name === 'count' ? 'sum' : name);
