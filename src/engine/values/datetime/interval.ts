/** Spark's two kinds of interval: a number of months, and a number of microseconds. */
import { countsMonths, INTERVAL_FIELDS, type IntervalField, typeName, type TypeOf } from '../../data-type.js';
import { magnitude } from '../decimal.js';
import { DAY, HOUR, MINUTE, SECOND } from './calendar.js';
import { fractionMicros, fractionText, padded } from './text.js';

export type IntervalType = TypeOf<'interval'>;

export const FIELD_SIZES: Readonly<Record<IntervalField, bigint>> = {
  year: 12n,
  month: 1n,
  day: DAY,
  hour: HOUR,
  minute: MINUTE,
  second: SECOND,
};

const separatorBefore = (field: IntervalField): string =>
  field === 'month' ? '-' : field === 'hour' ? ' ' : ':';

export function fieldsOf({ from, to }: IntervalType): IntervalField[] {
  return INTERVAL_FIELDS.slice(INTERVAL_FIELDS.indexOf(from), INTERVAL_FIELDS.indexOf(to) + 1);
}

export function fitsInterval(value: bigint, type: IntervalType): boolean {
  return BigInt.asIntN(countsMonths(type) ? 32 : 64, value) === value;
}

export function intervalText(value: bigint, type: IntervalType): string {
  let rest = magnitude(value);
  const parts = fieldsOf(type).map((field, i) => {
    const count = rest / FIELD_SIZES[field];
    rest %= FIELD_SIZES[field];
    const digits = countsMonths(type) || field === 'day' ? String(count) : padded(count);
    return `${i > 0 ? separatorBefore(field) : ''}${digits}${field === 'second' ? fractionText(rest) : ''}`;
  });
  return typeName(type)
    .toUpperCase()
    .replace(' ', ` '${value < 0n ? '-' : ''}${parts.join('')}' `);
}

/** Reads `1 02:03` as a DAY TO MINUTE, alone or inside the literal that `intervalText` writes. */
export function parseInterval(text: string, type: IntervalType): bigint | undefined {
  const qualifier = typeName(type).replace('interval ', '');
  const [, outerSign, body = text] =
    new RegExp(`^interval\\s+([+-])?'(.*)'\\s+${qualifier}$`, 'i').exec(text) ?? [];
  const fields = fieldsOf(type);
  const digits = fields.map((field, i) => (i > 0 ? `${separatorBefore(field)}(\\d\\d?)` : '(\\d{1,19})'));
  const fraction = type.to === 'second' ? '(?:\\.(\\d{1,9}))?' : '';
  const match = new RegExp(`^([+-])?${digits.join('')}${fraction}$`).exec(body);
  if (!match) return undefined;

  const amounts = fields.map((field, i) => BigInt(match[i + 2]!) * FIELD_SIZES[field]);
  if (amounts.some((amount, i) => i > 0 && amount >= FIELD_SIZES[fields[i - 1]!])) return undefined;
  const total = amounts.reduce((sum, amount) => sum + amount, fractionMicros(match[fields.length + 2]));
  const value = (outerSign === '-') === (match[1] === '-') ? total : -total;
  return fitsInterval(value, type) ? value : undefined;
}
