/** Values as CAST to STRING writes them. */
import type { DataType, Value } from '../data-type.js';
import { intervalText } from './datetime/interval.js';
import { dateText, timestampText } from './datetime/text.js';
import { zoneOf } from './datetime/zone.js';
import { decimalText } from './decimal.js';

export function toText(value: Value, type: DataType): string {
  if (value === null) return 'null';
  const items = value as readonly Value[];
  switch (type.kind) {
    case 'float':
      return doubleText(shortestFloat(value as number));
    case 'double':
      return doubleText(value as number);
    case 'decimal':
      return decimalText(value as bigint, type.scale);
    case 'binary':
      return Buffer.from(value as string, 'latin1').toString();
    case 'date':
      return dateText(value as number);
    case 'timestamp':
    case 'timestamp_ntz':
      return timestampText(zoneOf(type).toLocal(value as bigint));
    case 'interval':
      return intervalText(value as bigint, type);
    case 'array':
      return `[${items.map((item) => toText(item, type.element)).join(', ')}]`;
    case 'map':
      return `{${items.map((entry) => memberTexts(entry, type.element.members).join(' -> ')).join(', ')}}`;
    case 'struct':
      return `{${memberTexts(value, type.members).join(', ')}}`;
    default:
      return String(value);
  }
}

function memberTexts(struct: Value, members: readonly { type: DataType }[]): string[] {
  return members.map(({ type }, i) => toText((struct as readonly Value[])[i]!, type));
}

/** The double with the fewest digits that rounds to this FLOAT: 0.1, not 0.10000000149. */
export function shortestFloat(value: number): number {
  for (let digits = 2; digits <= 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Object.is(Math.fround(candidate), value)) return candidate;
  }
  return value;
}

/** Java's spelling: always a decimal point, and an exponent outside [0.001, 10^7). */
function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}${exponent ? `E${Number(exponent)}` : ''}`;
}
