/** Dates and timestamps in the spellings that CAST reads and writes. */
import { civilOf, dayOf, SECOND, startOf, timeOfDay, validDays, validTime } from './calendar.js';
import { findZone, UTC, type Zone } from './zone.js';

const DATE = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T]([^]*))?)?)?$/;
const TIME = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(?!\d)\s*(.+)?)?)?$/;

export const padded = (value: number | bigint, width = 2): string => String(value).padStart(width, '0');

/** The microseconds in the digits after a point. */
export const fractionMicros = (digits = ''): bigint => BigInt(digits.slice(0, 6).padEnd(6, '0'));

/** The point and the digits after it, or nothing for a whole second. */
export function fractionText(micros: bigint): string {
  return micros % SECOND === 0n ? '' : `.${padded(micros % SECOND, 6).replace(/0+$/, '')}`;
}

export function dateText(days: number): string {
  const { year, month, day } = civilOf(days);
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${padded(Math.abs(year), 4)}-${padded(month)}-${padded(day)}`;
}

export function timestampText(local: bigint, separator = ' '): string {
  const time = timeOfDay(local);
  const seconds = Number(time / SECOND);
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return `${dateText(dayOf(local))}${separator}${clock.map((part) => padded(part)).join(':')}${fractionText(time)}`;
}

function daysIn(match: RegExpExecArray): number | undefined {
  return validDays(Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1));
}

/** Whatever follows the day is ignored. */
export function parseDate(text: string): number | undefined {
  const match = DATE.exec(text);
  return match ? daysIn(match) : undefined;
}

/** A zone in the text wins over the session's. Without the session's, this reads a TIMESTAMP_NTZ. */
export function parseTimestamp(text: string, session?: Zone): bigint | undefined {
  const date = DATE.exec(text);
  if (!date && !(session && /^T\d|^\d\d?:/.test(text))) return undefined;
  const clock = TIME.exec(date ? (date[4] ?? '0') : text.replace(/^T/, ''));
  if (!clock) return undefined;
  const [, hour, minute = 0, second = 0, fraction, zoneName] = clock;
  const zone = zoneName === undefined ? (session ?? UTC) : findZone(zoneName);
  if (!zone) return undefined;

  const days = date ? daysIn(date) : dayOf(zone.toLocal(BigInt(Date.now()) * 1000n));
  const time = validTime(Number(hour), Number(minute), Number(second));
  if (days === undefined || time === undefined) return undefined;
  const micros = (session ? zone : UTC).toInstant(startOf(days) + time + fractionMicros(fraction));
  return BigInt.asIntN(64, micros) === micros ? micros : undefined;
}
