import { arrayOf, INT, isIntegral, type Value } from '../../data-type.js';
import { SqlError } from '../../sql-error.js';
import { type FunctionTable, takesAlike } from './definition.js';

/** An array lives on a worker's heap while an expression works on it. */
const MAX_SEQUENCE_LENGTH = 20_000_000;

function sequenceLength(start: bigint, stop: bigint, step: bigint): number {
  if (start === stop) return 1;
  if (step === 0n || start < stop !== step > 0n)
    throw new SqlError(`Illegal sequence boundaries: ${start} to ${stop} by ${step}`);
  const length = Number((stop - start) / step) + 1;
  if (length > MAX_SEQUENCE_LENGTH)
    throw new SqlError(`A sequence of ${length} elements is over the limit of ${MAX_SEQUENCE_LENGTH}`);
  return length;
}

function bigintSequence(start: bigint, stop: bigint, step = start <= stop ? 1n : -1n): Value {
  return Array.from({ length: sequenceLength(start, stop, step) }, (_, i) => start + BigInt(i) * step);
}

function intSequence(start: number, stop: number, step = start <= stop ? 1 : -1): Value {
  const length = sequenceLength(BigInt(start), BigInt(stop), BigInt(step));
  return Array.from({ length }, (_, i) => start + i * step);
}

export const ARRAYS: FunctionTable = {
  array: {
    resolve: takesAlike([0, Infinity], arrayOf),
    implement:
      () =>
      (...items: Value[]) =>
        items,
    nulls: 'removes',
  },
  size: {
    resolve: takesAlike([1, 1], ({ kind }) => (kind === 'array' || kind === 'void' ? INT : undefined)),
    implement: () => (array: Value[]) => array.length,
  },
  sequence: {
    resolve: takesAlike([2, 3], (type) => (isIntegral(type) ? arrayOf(type) : undefined)),
    implement: ({ args }) => (args[0]?.type.kind === 'int' ? intSequence : bigintSequence),
  },
  transform: {
    resolve: (types) =>
      types.length === 2 && types[0]?.kind === 'array'
        ? { parameters: types, returns: arrayOf(types[1]!) }
        : undefined,
    implement: () => (array: Value[], lambda: (item: Value, index: number) => Value) => array.map(lambda),
  },
};

/** The functions whose second argument is a lambda over an element and its index. */
export const HIGHER_ORDER = new Set(['transform']);
