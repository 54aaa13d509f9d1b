/**
 * Spark 2 counted days in the Julian calendar up to October 1582, and later versions still can. The same date then
 * has another number: Spark 2's 1001-01-01 is 1001-01-07 in the Gregorian calendar. Spark's keys in the footer say
 * which calendar a file uses.
 */
import type { KeyValue, SchemaElement } from 'hyparquet';
import type { Column } from '../../columns/column.js';
import { dayOf, daysOf, startOf, timeOfDay } from '../../values/datetime/calendar.js';
import { timeZone } from '../../values/datetime/session-zone.js';

export interface HybridCalendar {
  /** The writer's time zone, which files record from Spark 3.2 on. */
  readonly zone?: string;
}

const FIRST_GREGORIAN_DAY = daysOf(1582, 10, 15);
/** Before this, the two calendars also disagree on the offsets of time zones. */
const FIRST_COMMON_INSTANT = startOf(daysOf(1900, 1, 1));
/** 1 March of the year 0, which was two days earlier in the Julian calendar than in ours. */
const JULIAN_MARCH_OF_YEAR_0 = daysOf(0, 3, 1) - 2;
const DAYS_IN_FOUR_YEARS = 1461;

export function calendarIn(
  notes: readonly KeyValue[],
): (element: SchemaElement) => HybridCalendar | undefined {
  const note = (name: string): KeyValue | undefined =>
    notes.find(({ key }) => key === `org.apache.spark.${name}`);
  const version = note('version')?.value;
  const zone = note('timeZone')?.value;
  return ({ type }) => {
    const [since, mark] = type === 'INT96' ? [3.1, 'legacyINT96'] : [3, 'legacyDateTime'];
    return version !== undefined && (parseFloat(version) < since || note(mark)) ? { zone } : undefined;
  };
}

/** Whether a stored date or timestamp is late enough to mean the same in both calendars. */
export function isModern(stored: unknown): boolean {
  if (typeof stored === 'number') return stored >= FIRST_GREGORIAN_DAY;
  return typeof stored === 'bigint' && stored >= FIRST_COMMON_INSTANT;
}

/** Keeps the year, month, day and time that the writer meant. */
export function rebased(column: Column, { zone = timeZone() }: HybridCalendar): Column {
  const { values } = column;
  if (values instanceof Int32Array) return { ...column, values: values.map(rebasedDay) };
  const rebasedInstant = (micros: bigint): bigint => {
    if (isModern(micros)) return micros;
    if (/^(Etc\/)?(UTC|GMT)$|^Z$/.test(zone)) return startOf(rebasedDay(dayOf(micros))) + timeOfDay(micros);
    throw new Error(
      `it has a timestamp before 1900 in Spark 2's hybrid calendar and the zone ${zone}; the bundled engine rebases those only in UTC`,
    );
  };
  return { ...column, values: (values as BigInt64Array).map(rebasedInstant) };
}

function rebasedDay(stored: number): number {
  if (isModern(stored)) return stored;
  // Years counted from March have their leap day last. A leap day that the Gregorian calendar lacks becomes 1 March.
  const days = stored - JULIAN_MARCH_OF_YEAR_0;
  const year = Math.floor((4 * days + 3) / DAYS_IN_FOUR_YEARS);
  return daysOf(year, 3, 1) + days - Math.floor((DAYS_IN_FOUR_YEARS * year) / 4);
}
