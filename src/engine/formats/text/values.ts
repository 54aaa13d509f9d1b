/** Values to and from the text of a CSV cell or a JSON string. */
import { type DataType, isDatetime, STRING, type Value } from '../../data-type.js';
import { toText, tryCaster } from '../../expressions/functions/cast.js';
import { dayOf, startOf } from '../../values/datetime/calendar.js';
import { compileFormat } from '../../values/datetime/format.js';
import { compileParser } from '../../values/datetime/parse.js';
import { sessionZone, zoneOf } from '../../values/datetime/zone.js';
import type { Options } from '../table.js';

export const PATTERN_OPTIONS = ['dateFormat', 'timestampFormat', 'timestampNTZFormat'];

export function patternOf({ kind }: DataType, options: Options): string | undefined {
  if (kind === 'date') return options.dateformat;
  if (kind === 'timestamp') return options.timestampformat;
  return kind === 'timestamp_ntz' ? options.timestampntzformat : undefined;
}

/** Returns NULL for a text that is no value of the type. */
export function textParser(type: DataType, options: Options): (text: string) => Value {
  const pattern = patternOf(type, options);
  if (pattern === undefined) return type.kind === 'int' ? parseInteger(type) : tryCaster(STRING, type);
  const parse = compileParser(pattern, type.kind === 'timestamp' ? sessionZone() : undefined);
  return (text) => {
    const micros = parse(text.trim());
    return micros === undefined ? null : type.kind === 'date' ? dayOf(micros) : micros;
  };
}

/** Integers are the commonest cells, so this avoids parsing them as BigInt. */
function parseInteger(type: DataType): (text: string) => Value {
  const cast = tryCaster(STRING, type);
  return (text) => (/^\d{1,9}$/.test(text) ? Number(text) : cast(text));
}

export function textFormatter(type: DataType, options: Options): (value: Value) => string {
  if (!isDatetime(type)) return (value) => toText(value, type);
  const zone = zoneOf(type);
  const pattern = patternOf(type, options);
  if (type.kind === 'date') {
    const format = compileFormat(pattern ?? 'yyyy-MM-dd', zone);
    return (days) => format(startOf(days as number));
  }
  // Spark's default format stops at milliseconds. This writes more digits where they would otherwise be lost.
  const withFraction = (digits: string): ((micros: bigint) => string) =>
    compileFormat(
      pattern ?? `yyyy-MM-dd'T'HH:mm:ss.${digits}${type.kind === 'timestamp' ? 'XXX' : ''}`,
      zone,
    );
  const [millis, micros] = [withFraction('SSS'), withFraction('SSSSSS')];
  return (value) => ((value as bigint) % 1000n === 0n ? millis : micros)(value as bigint);
}
