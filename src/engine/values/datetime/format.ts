/** Writes timestamps to a pattern. */
import { unsupported } from '../../unsupported.js';
import { magnitude } from '../decimal.js';
import {
  type CivilDate,
  civilOf,
  dayOf,
  dayOfYear,
  HOUR,
  MINUTE,
  SECOND,
  timeOfDay,
  weekday,
} from './calendar.js';
import { DAY_NAMES, MONTH_NAMES, nameFor, parsePattern } from './pattern.js';
import { timeZone } from './session-zone.js';
import { padded } from './text.js';
import type { Zone } from './zone.js';

interface Moment extends CivilDate {
  readonly days: number;
  readonly time: bigint;
  readonly offset: bigint;
}

const hourOf = ({ time }: Moment): number => Number(time / HOUR);
const quarterOf = ({ month }: Moment): number => Math.ceil(month / 3);

const NUMBERS: Readonly<Record<string, (moment: Moment) => number | bigint>> = {
  M: ({ month }) => month,
  L: ({ month }) => month,
  Q: quarterOf,
  q: quarterOf,
  d: ({ day }) => day,
  D: ({ days }) => dayOfYear(days),
  H: hourOf,
  k: (moment) => hourOf(moment) || 24,
  K: (moment) => hourOf(moment) % 12,
  h: (moment) => hourOf(moment) % 12 || 12,
  m: ({ time }) => (time / MINUTE) % 60n,
  s: ({ time }) => (time / SECOND) % 60n,
};

function offsetText(field: string, offset: bigint): string {
  if (offset === 0n && (field.startsWith('X') || field === 'ZZZZZ')) return 'Z';
  const minutes = magnitude(offset) / MINUTE;
  const hours = `${offset < 0n ? '-' : '+'}${padded(minutes / 60n)}`;
  if (/^[Xx]$/.test(field) && minutes % 60n === 0n) return hours;
  return `${hours}${/^([Xx]{3}|.{5})$/.test(field) ? ':' : ''}${padded(minutes % 60n)}`;
}

function yearText(field: string, year: number): string {
  if (field === 'yy') return padded(Math.abs(year) % 100);
  const digits = padded(Math.abs(year), field.length);
  return `${year < 0 ? '-' : field.length >= 4 && digits.length > field.length ? '+' : ''}${digits}`;
}

function fieldWriter(field: string): (moment: Moment) => string {
  const number = NUMBERS[field.charAt(0)];
  if (/^[ML]{3,}/.test(field)) return ({ month }) => nameFor(field, MONTH_NAMES[month - 1]!);
  if (field === 'QQQ') return (moment) => `Q${quarterOf(moment)}`;
  if (number && !/^[Qq]{3,}/.test(field)) return (moment) => padded(number(moment), field.length);
  if (field.startsWith('y')) return ({ year }) => yearText(field, year);
  if (field.startsWith('E')) return ({ days }) => nameFor(field, DAY_NAMES[weekday(days)]!);
  if (field.startsWith('S')) return ({ time }) => `${padded(time % SECOND, 6)}000`.slice(0, field.length);
  if (field === 'a') return (moment) => (hourOf(moment) < 12 ? 'AM' : 'PM');
  if (/^G{1,3}$/.test(field)) return ({ year }) => (year > 0 ? 'AD' : 'BC');
  if (field === 'VV') return timeZone;
  if (/^[XxZ]/.test(field) && field !== 'ZZZZ') return ({ offset }) => offsetText(field, offset);
  throw unsupported(`${field} in a datetime pattern`);
}

export function compileFormat(pattern: string, zone: Zone): (instant: bigint) => string {
  const writers = parsePattern(pattern)
    .filter((piece) => typeof piece !== 'string')
    .map((piece) => ('text' in piece ? () => piece.text : fieldWriter(piece.field)));
  return (instant) => {
    const local = zone.toLocal(instant);
    const days = dayOf(local);
    const moment = { ...civilOf(days), days, time: timeOfDay(local), offset: local - instant };
    return writers.reduce((text, write) => text + write(moment), '');
  };
}
