import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  arrayOf,
  countsMonths,
  type DataType,
  isDatetime,
  isIntegral,
  type Value,
} from '../../../data-type.js';
import { DAY } from '../../../values/datetime/calendar.js';
import { shifter } from '../datetime/arithmetic.js';
import { type Implementation, overloaded, type ScalarFunction, takesAlike } from '../definition.js';

type Point = number | bigint;

/** An array lives on a worker's heap while an expression works on it. */
const MAX_ARRAY_LENGTH = 20_000_000;
const SHORTEST_MONTH = 28n * DAY;

export function checkArrayLength(length: number): number {
  if (length <= MAX_ARRAY_LENGTH) return length;
  throw new SqlError(`An array of ${length} elements is over the limit of ${MAX_ARRAY_LENGTH}`);
}

function lengthOf(start: bigint, stop: bigint, step: bigint): number {
  if (start === stop) return 1;
  if (step === 0n || start < stop !== step > 0n)
    throw new SqlError(`Illegal sequence boundaries: ${start} to ${stop} by ${step}`);
  return checkArrayLength(Number((stop - start) / step) + 1);
}

function ofBigints(start: bigint, stop: bigint, step = start <= stop ? 1n : -1n): Value {
  return Array.from({ length: lengthOf(start, stop, step) }, (_, i) => start + BigInt(i) * step);
}

function ofInts(start: number, stop: number, step = start <= stop ? 1 : -1): Value {
  const length = lengthOf(BigInt(start), BigInt(stop), BigInt(step));
  return Array.from({ length }, (_, i) => start + i * step);
}

/** Each element is the start plus a multiple of the step, so that a short month does not shift the later elements. */
function ofDatetimes(
  type: DataType,
  stepType: DataType = { kind: 'interval', from: 'day', to: 'day' },
): Implementation {
  const shift = shifter(type, stepType, 1) as (start: Point, step: bigint) => Point;
  const unit = type.kind === 'date' ? DAY : 1n;
  const stepSize = stepType.kind === 'interval' && countsMonths(stepType) ? SHORTEST_MONTH : 1n;
  return (start: Point, stop: Point, step = start <= stop ? DAY : -DAY): Value => {
    if ((step * stepSize) % unit !== 0n) throw new SqlError('A sequence of dates must step by whole days');
    // This checks the boundaries and the size. A daylight saving change can make room for one more element.
    const most =
      lengthOf(BigInt(start) * unit, BigInt(stop) * unit, step * stepSize) + (start === stop ? 0 : 1);
    const points = Array.from({ length: most }, (_, i) => shift(start, BigInt(i) * step));
    return points.filter((point) => (step > 0n ? point <= stop : point >= stop));
  };
}

export const SEQUENCE: ScalarFunction = overloaded(
  {
    resolve: takesAlike([2, 3], (type) => (isIntegral(type) ? arrayOf(type) : undefined)),
    implement: ({ args }) => (args[0]!.type.kind === 'bigint' ? ofBigints : ofInts),
  },
  {
    resolve: (types, args) => {
      const ends = takesAlike([2, 2], (type) => (isDatetime(type) ? arrayOf(type) : undefined))(
        types.slice(0, 2),
        args,
      );
      const [step, ...extra] = types.slice(2);
      if (!ends || extra.length > 0 || (step && step.kind !== 'interval')) return undefined;
      return { ...ends, parameters: [...ends.parameters, ...types.slice(2)] };
    },
    implement: ({ args }) => ofDatetimes(args[0]!.type, args[2]?.type),
  },
);
