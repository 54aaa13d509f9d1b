/** Arithmetic on dates, timestamps and intervals. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  BIGINT,
  countsMonths,
  type DataType,
  DATE,
  DOUBLE,
  INT,
  intervalOver,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
  TIMESTAMP,
} from '../../../data-type.js';
import { addMonths, DAY, dayOf, startOf, timeOfDay } from '../../../values/datetime/calendar.js';
import { fitsInterval, type IntervalType } from '../../../values/datetime/interval.js';
import { type Zone, zoneOf } from '../../../values/datetime/zone.js';
import { divideHalfUp, magnitude, powerOfTen } from '../../../values/decimal.js';
import { type Implementation, type ScalarFunction, takesAlike } from '../definition.js';
import { checkedBigint, checkedInt, divisor } from '../numbers/arithmetic.js';

export const YEAR_TO_MONTH = intervalOver(['year', 'month']);
export const DAY_TO_SECOND = intervalOver(['day', 'second']);
const DAYS = intervalOver(['day']);

export function plusMonths(instant: bigint, months: number, zone: Zone): bigint {
  const local = zone.toLocal(instant);
  return checkedBigint(zone.toInstant(startOf(addMonths(dayOf(local), months)) + timeOfDay(local)));
}

/** Whole days are added on the calendar, so that the time of day stays the same when the clocks change. */
export function plusMicros(instant: bigint, micros: bigint, zone: Zone): bigint {
  const time = micros % DAY;
  return checkedBigint(
    (micros === time ? instant : zone.toInstant(zone.toLocal(instant) + micros - time)) + time,
  );
}

export function checkedInterval(value: bigint, type: DataType): bigint {
  if (fitsInterval(value, type as IntervalType)) return value;
  throw new SqlError('[INTERVAL_ARITHMETIC_OVERFLOW] The result overflows INTERVAL');
}

/** The types to which a date or timestamp, and the step that is added to it, are cast. */
function shiftTypes(start: DataType, step: DataType): [DataType, DataType] | undefined {
  if (start.kind === 'date' && isIntegral(step) && step.kind !== 'bigint') return [DATE, INT];
  if (step.kind !== 'interval') return undefined;
  if (start.kind === 'date') return [countsMonths(step) || step.to === 'day' ? DATE : TIMESTAMP, step];
  return isDatetime(start) ? [start, step] : undefined;
}

export function shifter(start: DataType, step: DataType, sign: 1 | -1): Implementation {
  if (step.kind !== 'interval') return (days: number, count: number) => checkedInt(days + sign * count);
  if (start.kind === 'date')
    return countsMonths(step)
      ? (days: number, months: bigint) => checkedInt(addMonths(days, sign * Number(months)))
      : (days: number, micros: bigint) => checkedInt(days + sign * Number(micros / DAY));
  const zone = zoneOf(start);
  return countsMonths(step)
    ? (instant: bigint, months: bigint) => plusMonths(instant, sign * Number(months), zone)
    : (instant: bigint, micros: bigint) => plusMicros(instant, sign > 0 ? micros : -micros, zone);
}

function shift(sign: 1 | -1): ScalarFunction {
  return {
    resolve: (types) => {
      const step = types[1]?.kind === 'void' && sign > 0 ? DAY_TO_SECOND : types[1];
      const parameters = step && types.length === 2 ? shiftTypes(types[0]!, step) : undefined;
      return parameters && { parameters, returns: parameters[0] };
    },
    implement: ({ args, type }) => shifter(type, args[1]!.type, sign),
  };
}

const difference: ScalarFunction = {
  resolve: takesAlike([2, 2], (type) =>
    type.kind === 'date' ? DAYS : isDatetime(type) ? DAY_TO_SECOND : undefined,
  ),
  implement: ({ args }) => {
    if (args[0]!.type.kind === 'date') return (a: number, b: number) => checkedBigint(startOf(a - b));
    const { toLocal } = zoneOf(args[0]!.type);
    return (a: bigint, b: bigint) => checkedBigint(toLocal(a) - toLocal(b));
  },
};

function onIntervals(arity: number, operate: (a: bigint, b: bigint) => bigint): ScalarFunction {
  return {
    resolve: takesAlike([arity, arity], (type) => (type.kind === 'interval' ? type : undefined)),
    implement: (call) => (a: bigint, b: bigint) => checkedInterval(operate(a, b), call.type),
  };
}

const quotient: ScalarFunction = {
  resolve: takesAlike([2, 2], (type) => (type.kind === 'interval' ? BIGINT : undefined)),
  implement: () => (a: bigint, b: bigint) => checkedBigint(a / divisor(b)),
};

function scaled(divides: boolean): ScalarFunction {
  return {
    resolve: ([interval, factor, ...extra]) => {
      if (interval?.kind !== 'interval' || !factor || extra.length > 0) return undefined;
      if (!isNumeric(factor) && factor.kind !== 'string' && factor.kind !== 'void') return undefined;
      const returns = countsMonths(interval) ? YEAR_TO_MONTH : DAY_TO_SECOND;
      return { parameters: [interval, isNumeric(factor) ? factor : DOUBLE], returns };
    },
    implement: ({ args, type }) => {
      const factor = args[1]!.type;
      const unit = powerOfTen(factor.kind === 'decimal' ? factor.scale : 0);
      const exact = (a: bigint, b: bigint): bigint =>
        divides ? divideHalfUp(a * unit, divisor(b)) : divideHalfUp(a * b, unit);
      const approximate = (a: number, b: number): bigint => roundedMicros(divides ? a / divisor(b) : a * b);
      return (a: bigint, b: number | bigint) =>
        checkedInterval(isFloating(factor) ? approximate(Number(a), Number(b)) : exact(a, BigInt(b)), type);
    },
  };
}

function roundedMicros(value: number): bigint {
  if (Number.isFinite(value)) return BigInt(Math.sign(value) * Math.round(Math.abs(value)));
  throw new SqlError(`[INTERVAL_ARITHMETIC_OVERFLOW] An interval cannot be ${value}`);
}

function commuted({ resolve, implement }: ScalarFunction): ScalarFunction {
  return {
    resolve: (types, args) => {
      const signature = resolve!(types.toReversed(), args.toReversed());
      return signature && { ...signature, parameters: signature.parameters.toReversed() };
    },
    implement: (call) => {
      const run = implement!({ ...call, args: call.args.toReversed() });
      return (a, b) => run(b, a);
    },
  };
}

export const ON_DATETIMES = {
  '+': [shift(1), commuted(shift(1)), onIntervals(2, (a, b) => a + b)],
  '-': [shift(-1), difference, onIntervals(2, (a, b) => a - b)],
  '*': [scaled(false), commuted(scaled(false))],
  '/': [scaled(true)],
  div: [quotient],
  '%': [],
  pmod: [],
  negative: [onIntervals(1, (a) => -a)],
  positive: [onIntervals(1, (a) => a)],
  abs: [onIntervals(1, magnitude)],
} satisfies Record<string, ScalarFunction[]>;
