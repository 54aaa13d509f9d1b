/** Between JSON and the engine's values. */
import { type DataType, isNumeric, type Member, typeName, type Value } from '../../data-type.js';
import type { Options } from '../table.js';
import { excerpt } from '../text/lines.js';
import { textFormatter, textParser } from '../text/values.js';
import { isObject, type Json, type JsonObject, jsonText } from './documents.js';

export function objectReader(
  members: readonly Member[],
  options: Options,
  path = '',
): (object: JsonObject) => Value[] {
  const readers = members.map(({ name, type }) => ({ name, read: reader(type, options, path + name) }));
  return (object) =>
    readers.map(({ name, read }) => (Object.hasOwn(object, name) ? read(object[name]!) : null));
}

function reader(type: DataType, options: Options, path: string): (json: Json) => Value {
  const read = presentReader(type, options, path);
  return (json) => {
    const value = json === null ? null : read(json);
    if (value === null && json !== null)
      throw new Error(`${excerpt(jsonText(json))} at ${path} is not ${typeName(type)}`);
    return value;
  };
}

/** Returns NULL for what does not fit the type. */
function presentReader(type: DataType, options: Options, path: string): (json: Json) => Value {
  switch (type.kind) {
    case 'string':
      return (json) => (typeof json === 'string' ? json : jsonText(json));
    case 'binary':
      return (json) => (typeof json === 'string' ? Buffer.from(json, 'base64').toString('latin1') : null);
    case 'array': {
      const read = reader(type.element, options, path);
      return (json) => (Array.isArray(json) ? json.map(read) : null);
    }
    case 'map': {
      const [key, value] = type.element.members.map((member) => reader(member.type, options, path));
      return (json) => (isObject(json) ? Object.entries(json).map(([k, v]) => [key!(k), value!(v)]) : null);
    }
    case 'struct': {
      const read = objectReader(type.members, options, `${path}.`);
      return (json) => (isObject(json) ? read(json) : null);
    }
    default: {
      const parse = textParser(type, options);
      // As in Spark, a number where a timestamp belongs counts seconds.
      if (type.kind === 'timestamp')
        return (json) =>
          Number.isSafeInteger(json)
            ? BigInt(json as number) * 1_000_000n
            : typeof json === 'string'
              ? parse(json)
              : null;
      return (json) =>
        typeof json === 'string' ? parse(json) : type.kind === 'date' ? null : parse(jsonText(json));
    }
  }
}

/** Members that are NULL are left out, as in Spark. */
export function objectWriter(
  members: readonly Member[],
  options: Options,
): (values: readonly Value[]) => string {
  const writers = members.map(({ name, type }) => ({
    key: `${JSON.stringify(name)}:`,
    write: writer(type, options),
  }));
  const keepsNulls = options.ignorenullfields?.toLowerCase() === 'false';
  return (values) =>
    `{${writers.flatMap(({ key, write }, i) => (values[i] !== null || keepsNulls ? [key + write(values[i]!)] : [])).join()}}`;
}

function writer(type: DataType, options: Options): (value: Value) => string {
  const write = presentWriter(type, options) as (value: Value) => string;
  return (value) => (value === null ? 'null' : write(value));
}

function presentWriter(type: DataType, options: Options): (value: never) => string {
  if (type.kind === 'struct') return objectWriter(type.members, options);
  if (type.kind === 'binary')
    return (bytes: string) => `"${Buffer.from(bytes, 'latin1').toString('base64')}"`;
  if (type.kind === 'array') {
    const write = writer(type.element, options);
    return (items: Value[]) => `[${items.map(write).join()}]`;
  }
  if (type.kind === 'map') {
    const [key, value] = type.element.members;
    const [keyText, write] = [textFormatter(key!.type, options), writer(value!.type, options)];
    return (entries: Value[][]) =>
      `{${entries.map(([k, v]) => `${JSON.stringify(keyText(k!))}:${write(v!)}`).join()}}`;
  }
  const format = textFormatter(type, options);
  const isBare = isNumeric(type) || type.kind === 'boolean';
  return (value: Value) =>
    isBare && (typeof value !== 'number' || Number.isFinite(value))
      ? format(value)
      : JSON.stringify(format(value));
}
