/** Values as CAST from STRING reads them. */
import { type DataType, fitInteger, type Value } from '../data-type.js';
import { parseInterval } from './datetime/interval.js';
import { parseDate, parseTimestamp } from './datetime/text.js';
import { sessionZone } from './datetime/zone.js';
import { fitsPrecision, parseScaled, rescale } from './decimal.js';

/** Returns undefined for a text that is no value of the type. */
type Reader = (text: string) => Value | undefined;

const TRUTHS = new Map([
  ...['t', 'true', 'y', 'yes', '1'].map((word) => [word, true] as const),
  ...['f', 'false', 'n', 'no', '0'].map((word) => [word, false] as const),
]);

export function textReader(type: DataType): Reader {
  if (type.kind === 'binary') return (text) => Buffer.from(text).toString('latin1');
  const read = trimmedReader(type);
  return (text) => read(withoutBlanks(text));
}

function withoutBlanks(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (start < end && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

function trimmedReader(type: DataType): Reader {
  switch (type.kind) {
    case 'boolean':
      return (text) => TRUTHS.get(text.toLowerCase());
    case 'double':
      return parseDouble;
    case 'float':
      return (text) => {
        const value = parseDouble(text);
        return value && Math.fround(value);
      };
    case 'decimal':
      return (text) => {
        const scaled = parseScaled(text);
        const value = scaled && rescale(scaled.value, scaled.scale, type.scale);
        return value !== undefined && fitsPrecision(value, type.precision) ? value : undefined;
      };
    case 'date':
      return parseDate;
    case 'timestamp':
    case 'timestamp_ntz': {
      const zone = type.kind === 'timestamp' ? sessionZone() : undefined;
      return (text) => parseTimestamp(text, zone);
    }
    case 'interval':
      return (text) => parseInterval(text, type);
    default:
      return (text) => (/^[+-]?0*\d{1,19}$/.test(text) ? fitInteger(BigInt(text), type) : undefined);
  }
}

function parseDouble(text: string): number | undefined {
  if (/^[+-]?(nan|(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?)$/i.test(text)) return parseFloat(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return undefined;
}
