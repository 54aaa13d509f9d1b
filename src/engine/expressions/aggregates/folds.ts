/** The few ways in which aggregate functions reduce a column. All of them skip NULLs. */
import {
  arrayOf,
  BIGINT,
  type DataType,
  decimalOf,
  DOUBLE,
  isIntegral,
  MAX_PRECISION,
  structOf,
} from '../../data-type.js';
import type { Expression } from '../expression.js';

export type FoldName =
  /** `sum` widens its input's type, and `add` keeps it. */
  | 'count'
  | 'sum'
  | 'add'
  | 'min'
  | 'max'
  | 'first'
  | 'last'
  /** These two compare structs by their second member. */
  | 'min_by'
  | 'max_by'
  | 'bit_and'
  | 'bit_or'
  | 'bit_xor'
  | 'list'
  | 'merge_lists'
  | 'set'
  | 'merge_sets'
  | 'moments'
  | 'merge_moments'
  | 'comoments'
  | 'merge_comoments';

export interface Fold {
  readonly name: FoldName;
  readonly input: Expression;
}

const MERGES: Partial<Record<FoldName, FoldName>> = {
  count: 'add',
  sum: 'add',
  list: 'merge_lists',
  set: 'merge_sets',
  moments: 'merge_moments',
  comoments: 'merge_comoments',
};

/** The fold that combines partial results of `name`. */
export const mergeOf = (name: FoldName): FoldName => MERGES[name] ?? name;

/** Whether the fold keeps its input values, so that its state grows with its input. */
export const collects = (name: FoldName): boolean => ['merge_lists', 'merge_sets'].includes(mergeOf(name));

export function foldType({ name, input: { type } }: Fold): DataType {
  switch (name) {
    case 'count':
      return BIGINT;
    case 'sum':
      return sumType(type);
    case 'list':
    case 'set':
      return arrayOf(type);
    case 'moments':
      return structOfTypes(Array<DataType>(3).fill(DOUBLE));
    case 'comoments':
      return structOfTypes(Array<DataType>(6).fill(DOUBLE));
    default:
      return type;
  }
}

export function sumType(type: DataType): DataType {
  if (type.kind === 'decimal') return decimalOf(Math.min(type.precision + 10, MAX_PRECISION), type.scale);
  if (type.kind === 'interval') return type;
  return isIntegral(type) ? BIGINT : DOUBLE;
}

export const structOfTypes = (types: readonly DataType[]): DataType =>
  structOf(types.map((type, i) => ({ name: `col${i + 1}`, type })));
