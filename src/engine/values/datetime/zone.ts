/** Time zones: converts between instants and local times, both in microseconds since 1970. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import type { DataType } from '../../data-type.js';
import { DAY, dayOf, SECOND, startOf } from './calendar.js';
import { timeZone } from './session-zone.js';

export interface Zone {
  readonly toLocal: (instant: bigint) => bigint;
  readonly toInstant: (local: bigint) => bigint;
}

const MAX_OFFSET_SECONDS = 18 * 3600;
const MAX_DATE_MILLISECONDS = 8.64e15;
const MAX_CACHED_ZONES = 2000;
const zones = new Map<string, Zone | undefined>();

export const UTC: Zone = { toLocal: (instant) => instant, toInstant: (local) => local };

export function findZone(name: string): Zone | undefined {
  if (zones.size >= MAX_CACHED_ZONES) zones.clear();
  if (!zones.has(name)) zones.set(name, fixedZone(name) ?? regionZone(name));
  return zones.get(name);
}

export function zoneNamed(name: string): Zone {
  const zone = findZone(name);
  if (zone) return zone;
  throw new SqlError(`[INVALID_TIMEZONE] '${name}' is neither a region such as Europe/Paris nor an offset`);
}

export const sessionZone = (): Zone => zoneNamed(timeZone());

/** A TIMESTAMP_NTZ is already a local time. */
export const zoneOf = ({ kind }: DataType): Zone => (kind === 'timestamp' ? sessionZone() : UTC);

function parseOffset(name: string): bigint | undefined {
  if (/^(Z|UTC?|GMT)$/.test(name)) return 0n;
  const match = /^(?:UTC?|GMT)?([+-])(\d\d?)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/.exec(name);
  if (!match) return undefined;
  const seconds = 3600 * Number(match[2]) + 60 * Number(match[3] ?? 0) + Number(match[4] ?? 0);
  return seconds > MAX_OFFSET_SECONDS ? undefined : BigInt(match[1] === '-' ? -seconds : seconds) * SECOND;
}

function fixedZone(name: string): Zone | undefined {
  const offset = parseOffset(name);
  if (!offset) return offset === 0n ? UTC : undefined;
  return { toLocal: (instant) => instant + offset, toInstant: (local) => local - offset };
}

function regionZone(name: string): Zone | undefined {
  const offsetAt = regionOffsets(name);
  if (!offsetAt) return undefined;
  return {
    toLocal: (instant) => instant + offsetAt(instant),
    // As in Java, a time that the clocks skip or repeat takes the offset from before the change.
    toInstant: (local) => {
      const [before, after] = [offsetAt(local - DAY), offsetAt(local + DAY)];
      const holds = (offset: bigint): boolean => offsetAt(local - offset) === offset;
      return local - (before !== after && !holds(before) && holds(after) ? after : before);
    },
  };
}

/** Intl is slow, so it is asked once for each day, and more often only where the offset changes. */
function regionOffsets(name: string): ((instant: bigint) => bigint) | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
  const ask = (instant: bigint): bigint => {
    const time = Math.max(Math.min(Number(instant / 1000n), MAX_DATE_MILLISECONDS), -MAX_DATE_MILLISECONDS);
    return parseOffset(format.format(time).split(' ').at(-1)!)!;
  };
  const midnights = new Map<number, bigint>();
  const atMidnight = (day: number): bigint => {
    if (!midnights.has(day)) midnights.set(day, ask(startOf(day)));
    return midnights.get(day)!;
  };
  return (instant) => {
    const day = dayOf(instant);
    return atMidnight(day) === atMidnight(day + 1) ? atMidnight(day) : ask(instant);
  };
}
