/** Reads timestamps by a pattern. */
import { unsupported } from '../../unsupported.js';
import { civilOf, daysOf, startOf, validDays, validTime } from './calendar.js';
import { MONTH_NAMES, nameFor, parsePattern } from './pattern.js';
import { fractionMicros } from './text.js';
import { findZone, UTC, type Zone } from './zone.js';

/** The number that the text gave for each letter. */
type Fields = Partial<Record<string, number>>;

const isZone = (field: string): boolean => /^[XxZVz]/.test(field);

function fieldSource(field: string): string {
  if (/^[ML]{3,}/.test(field)) return MONTH_NAMES.map((name) => nameFor(field, name)).join('|');
  if (field === 'y' || field === 'yyy') return `\\d{${field.length},6}`;
  if (field.startsWith('S')) return `\\d{1,${field.length}}`;
  if (field.startsWith('D')) return `\\d{${field.length},3}`;
  if (/^[yMLdHhkKms]/.test(field)) return field.length === 1 ? '\\d{1,2}' : `\\d{${field.length}}`;
  if (field === 'a') return 'AM|PM';
  if (field === 'VV' || field === 'z') return '[\\w/:+-]+';
  if (!/^([Xx]{1,3}|Z{1,3})$/.test(field)) throw unsupported(`${field} in a pattern for reading dates`);
  const minutes = /^[Xx]$/.test(field) ? '(?:\\d\\d)?' : /^[Xx]{3}/.test(field) ? ':\\d\\d' : '\\d\\d';
  return `${field.startsWith('X') ? 'Z|' : ''}[+-]\\d\\d${minutes}`;
}

function numberReader(field: string): (text: string) => number {
  if (field === 'a') return (text) => Number(text.toUpperCase() === 'PM');
  if (field === 'yy') return (text) => 2000 + Number(text);
  if (field.startsWith('S')) return (text) => Number(fractionMicros(text));
  if (!/^[ML]{3,}/.test(field)) return Number;
  return (text) => MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase())) + 1;
}

/** Fields that tell the same thing in two ways must agree. */
const agrees = (field: number | undefined, value: number): boolean => field === undefined || field === value;

function daysIn({ y = 1970, M, d, D }: Fields): number | undefined {
  if (D === undefined) return validDays(y, M ?? 1, d ?? 1);
  const days = daysOf(y, 1, D);
  const { year, month, day } = civilOf(days);
  return year === y && agrees(M, month) && agrees(d, day) ? days : undefined;
}

/** Returns -1 if the hour fields disagree. */
function hourIn({ H, k, h, K, a }: Fields): number {
  const hour = H ?? (k === undefined ? ((h ?? K ?? 0) % 12) + 12 * (a ?? 0) : k % 24);
  const isShown =
    agrees(k, hour || 24) &&
    agrees(h, hour % 12 || 12) &&
    agrees(K, hour % 12) &&
    agrees(a, Number(hour >= 12));
  return isShown ? hour : -1;
}

/** Java reads `z` as the name of a region, so `EST` in July is summer time. Most short names mean several. */
const REGIONS: readonly (readonly [RegExp, string])[] = [
  [/^E[SD]T$/i, 'America/New_York'],
  [/^C[SD]T$/i, 'America/Chicago'],
  [/^M[SD]T$/i, 'America/Denver'],
  [/^P[SD]T$/i, 'America/Los_Angeles'],
  [/^CES?T$/i, 'Europe/Paris'],
];

function zoneByName(name: string): Zone | undefined {
  const region = REGIONS.find(([pattern]) => pattern.test(name))?.[1];
  if (region === undefined && /^(?!UTC?$|GMT$)[A-Z]{2,5}$/i.test(name))
    throw unsupported(`the zone name ${name}; use an offset or a region`);
  return findZone(region ?? name);
}

/** A zone in the text wins over `session`. Without `session`, this reads a TIMESTAMP_NTZ. */
export function compileParser(pattern: string, session?: Zone): (text: string) => bigint | undefined {
  if (/yyyy[MdHhms]*S/.test(pattern))
    throw unsupported('a fraction with no separator after the year, which Spark fails to read');
  const pieces = parsePattern(pattern);
  const fields = pieces.flatMap((piece) =>
    typeof piece !== 'string' && 'field' in piece ? [piece.field] : [],
  );
  let open = 0;
  const sources = pieces.map((piece) => {
    if (typeof piece !== 'string')
      return 'field' in piece ? `(${fieldSource(piece.field)})` : piece.text.replace(/\W/g, '\\$&');
    open += piece === '[' ? 1 : -1;
    if (open < 0) throw unsupported('] without [ in a datetime pattern');
    return piece === '[' ? '(?:' : ')?';
  });
  const regex = new RegExp(`^${sources.join('')}${')?'.repeat(open)}$`, 'i');
  const readers = fields.map((field) => ({
    letter: field.charAt(0).replace('L', 'M'),
    read: isZone(field) ? undefined : numberReader(field),
  }));
  const zoneIn = fields.includes('z') ? zoneByName : findZone;

  return (text) => {
    const match = regex.exec(text) as (string | undefined)[] | null;
    if (!match) return undefined;
    const found: Fields = {};
    let zoneName: string | undefined;
    for (const [i, { letter, read }] of readers.entries()) {
      const part = match[i + 1];
      if (part === undefined) continue;
      if (!read) zoneName ??= part;
      else if (agrees(found[letter], read(part))) found[letter] = read(part);
      else return undefined;
    }
    const days = daysIn(found);
    const time = validTime(hourIn(found), found.m ?? 0, found.s ?? 0);
    const zone = session ? (zoneName === undefined ? session : zoneIn(zoneName)) : UTC;
    if (days === undefined || time === undefined) return undefined;
    return zone?.toInstant(startOf(days) + time + BigInt(found.S ?? 0));
  };
}
