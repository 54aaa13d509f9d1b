/** The proleptic Gregorian calendar, on days and microseconds since 1970. */
import { divideFloor } from '../decimal.js';

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export const SECOND = 1_000_000n;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;

/** The calendar repeats every 400 years. Years counted from March have their leap day last. */
const DAYS_IN_ERA = 146_097;
const DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;

export const floorMod = (value: number, modulus: number): number => ((value % modulus) + modulus) % modulus;
const daysBeforeYear = (yearOfEra: number): number =>
  365 * yearOfEra + (yearOfEra >> 2) - Math.floor(yearOfEra / 100);
const daysBeforeMonth = (fromMarch: number): number => Math.floor((153 * fromMarch + 2) / 5);

export function daysOf(year: number, month: number, day: number): number {
  const marchYear = month > 2 ? year : year - 1;
  const era = Math.floor(marchYear / 400);
  const dayOfEra = daysBeforeYear(marchYear - 400 * era) + daysBeforeMonth((month + 9) % 12) + day - 1;
  return era * DAYS_IN_ERA + dayOfEra - DAYS_FROM_MARCH_OF_YEAR_0;
}

export function civilOf(days: number): CivilDate {
  const era = Math.floor((days + DAYS_FROM_MARCH_OF_YEAR_0) / DAYS_IN_ERA);
  const dayOfEra = days + DAYS_FROM_MARCH_OF_YEAR_0 - era * DAYS_IN_ERA;
  const estimate = Math.min(Math.floor(dayOfEra / 365), 399);
  const yearOfEra = daysBeforeYear(estimate) > dayOfEra ? estimate - 1 : estimate;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const fromMarch = Math.floor((5 * dayOfYear + 2) / 153);
  return {
    year: 400 * era + yearOfEra + (fromMarch >= 10 ? 1 : 0),
    month: ((fromMarch + 2) % 12) + 1,
    day: dayOfYear - daysBeforeMonth(fromMarch) + 1,
  };
}

export function daysInMonth(year: number, month: number): number {
  return month === 12 ? 31 : daysOf(year, month + 1, 1) - daysOf(year, month, 1);
}

/** Returns undefined for a day that the calendar or the DATE type does not have. */
export function validDays(year: number, month: number, day: number): number | undefined {
  if (month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month)) return undefined;
  const days = daysOf(year, month, day);
  return (days | 0) === days ? days : undefined;
}

export function validTime(hour: number, minute: number, second: number): bigint | undefined {
  const isValid = Math.min(hour, minute, second) >= 0 && hour < 24 && minute < 60 && second < 60;
  return isValid ? BigInt(3600 * hour + 60 * minute + second) * SECOND : undefined;
}

/** A day that the new month lacks becomes its last. */
export function addMonths(days: number, months: number): number {
  const { year, month, day } = civilOf(days);
  const total = 12 * year + month - 1 + months;
  const [newYear, newMonth] = [Math.floor(total / 12), floorMod(total, 12) + 1];
  return daysOf(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth)));
}

/** Monday is 0. */
export const weekday = (days: number): number => floorMod(days + 3, 7);
export const dayOfYear = (days: number): number => days - daysOf(civilOf(days).year, 1, 1) + 1;

export const dayOf = (micros: bigint): number => Number(divideFloor(micros, DAY));
export const startOf = (days: number): bigint => BigInt(days) * DAY;
export const timeOfDay = (micros: bigint): bigint => micros - divideFloor(micros, DAY) * DAY;
