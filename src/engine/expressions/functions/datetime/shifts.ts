/** Functions that add calendar units to a date or timestamp, or count the units between two. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { BIGINT, BOOLEAN, DATE, DOUBLE, INT, isIntegral, STRING, TIMESTAMP } from '../../../data-type.js';
import {
  addMonths,
  civilOf,
  DAY,
  dayOf,
  daysInMonth,
  daysOf,
  floorMod,
  HOUR,
  MINUTE,
  SECOND,
  startOf,
  timeOfDay,
  weekday,
} from '../../../values/datetime/calendar.js';
import { DAY_NAMES } from '../../../values/datetime/pattern.js';
import { sessionZone, UTC, type Zone, zoneOf } from '../../../values/datetime/zone.js';
import { literal } from '../../expression.js';
import { type FunctionTable, partial, plain, type ScalarFunction, takes } from '../definition.js';
import { checkedInt } from '../numbers/arithmetic.js';
import { plusMicros, plusMonths } from './arithmetic.js';
import { timestampFor } from './fields.js';

const MONTHS_IN = new Map(Object.entries({ YEAR: 12, QUARTER: 3, MONTH: 1 }));
const MICROS_IN = new Map(
  Object.entries({
    WEEK: 7n * DAY,
    DAY,
    DAYOFYEAR: DAY,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND: 1000n,
    MICROSECOND: 1n,
  }),
);
const UNIT_SYNONYMS = new Map(
  Object.entries({ YYYY: 'YEAR', YY: 'YEAR', MM: 'MONTH', MON: 'MONTH', DD: 'DAY' }),
);

const unitNamed = (word: string): string => UNIT_SYNONYMS.get(word.toUpperCase()) ?? word.toUpperCase();

function microsIn(unit: string): bigint {
  const micros = MICROS_IN.get(unit.toUpperCase());
  if (micros) return micros;
  throw new SqlError(`[INVALID_PARAMETER_VALUE] ${unit} is not a unit of time`);
}

function truncateDate(days: number, word: string): number | null {
  const unit = unitNamed(word);
  const months = MONTHS_IN.get(unit);
  if (!months) return unit === 'WEEK' ? days - weekday(days) : null;
  const { year, month } = civilOf(days);
  return daysOf(year, month - ((month - 1) % months), 1);
}

function truncateTimestamp(word: string, instant: bigint, zone: Zone): bigint | null {
  const [unit, local] = [unitNamed(word), zone.toLocal(instant)];
  const days = unit === 'DAY' ? dayOf(local) : truncateDate(dayOf(local), unit);
  if (days !== null) return zone.toInstant(startOf(days));
  const micros = MICROS_IN.get(unit);
  return micros && micros < DAY ? instant - (timeOfDay(local) % micros) : null;
}

function nextDay(days: number, word: string): number {
  const wanted = DAY_NAMES.findIndex((name) =>
    [name, name.slice(0, 3), name.slice(0, 2)].some((form) => form.toLowerCase() === word.toLowerCase()),
  );
  if (wanted < 0) throw new SqlError(`[ILLEGAL_DAY_OF_WEEK] '${word}' is not a day of the week`);
  return days + 1 + floorMod(wanted - weekday(days + 1), 7);
}

function lastDay(days: number): number {
  const { year, month, day } = civilOf(days);
  return days - day + daysInMonth(year, month);
}

/** Spark counts every month as 31 days, unless the days of the month are the same or both the last. */
function monthsBetween(end: bigint, start: bigint, rounds: boolean): number {
  const [a, b] = [civilOf(dayOf(end)), civilOf(dayOf(start))];
  const months = 12 * (a.year - b.year) + a.month - b.month;
  if (a.day === b.day || [end, start].map(dayOf).every((days) => days === lastDay(days))) return months;
  const seconds = startOf(a.day - b.day) / SECOND + timeOfDay(end) / SECOND - timeOfDay(start) / SECOND;
  const exact = months + Number(seconds) / (31 * 24 * 3600);
  return rounds ? Math.round(exact * 1e8) / 1e8 : exact;
}

/** Counts whole units on the wall clock. */
function unitsBetween(unit: string, start: bigint, end: bigint): bigint {
  const size = MONTHS_IN.get(unit.toUpperCase());
  if (!size) return (end - start) / microsIn(unit);
  const position = (local: bigint): bigint => {
    const { year, month, day } = civilOf(dayOf(local));
    return startOf(32 * (12 * year + month) + day) + timeOfDay(local);
  };
  return (position(end) - position(start)) / startOf(32 * size);
}

function dayShift(sign: 1 | -1): ScalarFunction {
  const { resolve, implement } = plain([DATE, INT], DATE, (days: number, count: number) =>
    checkedInt(days + sign * count),
  );
  return {
    resolve: (types, args) => {
      const count = types[1] ?? BIGINT;
      const fits = isIntegral(count) ? count.kind !== 'bigint' : ['string', 'void'].includes(count.kind);
      return fits ? resolve!(types, args) : undefined;
    },
    implement,
  };
}

export const DATETIME_SHIFTS: FunctionTable = {
  date_add: dayShift(1),
  date_sub: dayShift(-1),
  datediff: plain([DATE, DATE], INT, (end: number, start: number) => checkedInt(end - start)),
  add_months: plain([DATE, INT], DATE, (days: number, months: number) => checkedInt(addMonths(days, months))),
  last_day: plain([DATE], DATE, lastDay),
  next_day: plain([DATE, STRING], DATE, nextDay),
  trunc: partial([DATE, STRING], DATE, truncateDate),
  date_trunc: {
    resolve: takes([STRING, TIMESTAMP], TIMESTAMP),
    implement: () => {
      const zone = sessionZone();
      return (unit: string, instant: bigint) => truncateTimestamp(unit, instant, zone);
    },
    nulls: 'adds',
  },
  months_between: {
    resolve: takes([TIMESTAMP, TIMESTAMP, BOOLEAN], DOUBLE),
    implement: () => {
      const { toLocal } = sessionZone();
      return (end: bigint, start: bigint, rounds: boolean) =>
        monthsBetween(toLocal(end), toLocal(start), rounds);
    },
    defaults: { 2: literal(true, BOOLEAN) },
  },
  timestampadd: {
    resolve: (types, args) => {
      const type = timestampFor(types[2] ?? TIMESTAMP);
      return takes([STRING, BIGINT, type], type)(types, args);
    },
    implement: ({ type }) => {
      const zone = zoneOf(type);
      return (unit: string, count: bigint, instant: bigint) => {
        const months = MONTHS_IN.get(unit.toUpperCase());
        if (months) return plusMonths(instant, checkedInt(months * Number(count)), zone);
        return plusMicros(instant, count * microsIn(unit), microsIn(unit) < DAY ? UTC : zone);
      };
    },
  },
  timestampdiff: {
    resolve: takes([STRING, TIMESTAMP, TIMESTAMP], BIGINT),
    implement: () => {
      const { toLocal } = sessionZone();
      return (unit: string, start: bigint, end: bigint) => unitsBetween(unit, toLocal(start), toLocal(end));
    },
  },
};
