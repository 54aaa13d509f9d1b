import {
  arrayOf,
  type DataType,
  INT,
  isDatetime,
  isFloating,
  isNested,
  isNumeric,
  STRING,
  type Value,
} from '../../../data-type.js';
import { unsupported } from '../../../unsupported.js';
import { compileFormat } from '../../../values/datetime/format.js';
import { zoneOf } from '../../../values/datetime/zone.js';
import { isJsonNull, type Json, jsonString, jsonText, parseJson } from '../../../values/json.js';
import { toText } from '../../../values/to-text.js';
import { type FunctionTable, given, partial, prepared, takes } from '../definition.js';

type Step = string | number | typeof EVERY;

const EVERY = Symbol('[*]');
/** In the place of a name, Spark takes `*` for a wildcard that matches nothing. */
const STEPS = /\.(?!\*)\s*([^.[]+)|\['(?!\*')\s*([^']+)'\]|\[(\d+|\*)\]/gy;

function parsePath(path: string): Step[] | undefined {
  const matches = [...path.slice(1).matchAll(STEPS)];
  if (`$${matches.map(([text]) => text).join('')}` !== path) return undefined;
  const steps = matches.map(([, name, quoted, index]) =>
    index === undefined ? (name ?? quoted!) : index === '*' ? EVERY : Number(index),
  );
  if (steps.filter((step) => step === EVERY).length > 1) throw unsupported('a JSON path with several [*]');
  return steps;
}

function valuesOf(json: Json | undefined, wanted: string): Json[] {
  const entries = json?.kind === 'object' ? json.entries : [];
  return entries.filter(([key, value]) => key === wanted && !isJsonNull(value)).map(([, value]) => value);
}

/** If a key is repeated, the first occurrence that matches the rest of the path is used. */
function follow(json: Json, steps: readonly Step[], at = 0): Json[] {
  const step = steps[at];
  if (step === undefined) return [json];
  const onward = (child: Json): Json[] => follow(child, steps, at + 1);
  if (typeof step === 'string')
    return (
      valuesOf(json, step)
        .map(onward)
        .find((found) => found.length > 0) ?? []
    );
  if (json.kind !== 'array') return [];
  return (step === EVERY ? json.items : json.items.slice(step, step + 1)).flatMap(onward);
}

const unquoted = (json: Json): string => (json.kind === 'string' ? json.text : jsonText(json));

/** Only a path without `[*]` gives a string without its quotes. */
function extract(text: string, steps: readonly Step[] | undefined): string | null {
  const root = parseJson(text);
  if (!root || !steps) return null;
  const items = follow(root, steps);
  if (items.length > 1) return jsonText({ kind: 'array', items });
  return items[0] ? (steps.includes(EVERY) ? jsonText : unquoted)(items[0]) : null;
}

/** Spark writes a map's key as it holds it in memory: a date as its count of days, and a struct as a list. */
function keyText(value: Value, type: DataType): string {
  if (value === null) return 'null';
  if (typeof value !== 'object')
    return isDatetime(type) || type.kind === 'interval' ? String(value) : toText(value, type);
  const typeAt = (i: number): DataType =>
    'element' in type ? type.element : 'members' in type ? type.members[i]!.type : type;
  return `[${value.map((item, i) => keyText(item, typeAt(i))).join()}]`;
}

function jsonWriter(type: DataType): (value: Value) => string {
  const write = presentWriter(type) as (value: Value) => string;
  return (value) => (value === null ? 'null' : write(value));
}

function presentWriter(type: DataType): (value: never) => string {
  const object = (entries: string[][]): string =>
    `{${entries.map(([key, text]) => `${jsonString(key!)}:${text!}`).join()}}`;
  switch (type.kind) {
    case 'array': {
      const write = jsonWriter(type.element);
      return (items: Value[]) => `[${items.map(write).join()}]`;
    }
    case 'map': {
      const [key, value] = type.element.members;
      const write = jsonWriter(value!.type);
      return (entries: Value[][]) =>
        object(entries.map((entry) => [keyText(entry[0]!, key!.type), write(entry[1]!)]));
    }
    case 'struct': {
      const writers = type.members.map((member) => jsonWriter(member.type));
      return (values: Value[]) =>
        object(
          values.flatMap((value, i) => (value === null ? [] : [[type.members[i]!.name, writers[i]!(value)]])),
        );
    }
    case 'timestamp':
    case 'timestamp_ntz': {
      const format = compileFormat(
        `yyyy-MM-dd'T'HH:mm:ss.SSS${type.kind === 'timestamp' ? 'XXX' : ''}`,
        zoneOf(type),
      );
      return (instant: bigint) => `"${format(instant)}"`;
    }
    case 'binary':
      return (binary: string) => `"${Buffer.from(binary, 'latin1').toString('base64')}"`;
    default:
      return (value: Value) => {
        const isBare = isFloating(type) ? Number.isFinite(value) : isNumeric(type) || type.kind === 'boolean';
        return isBare ? toText(value, type) : jsonString(toText(value, type));
      };
  }
}

export const JSON_FUNCTIONS: FunctionTable = {
  get_json_object: {
    resolve: takes([STRING, STRING], STRING),
    implement: ({ args }) => {
      const stepsOf = prepared(args[1], parsePath);
      return (text: string, path: string) => extract(text, stepsOf(path));
    },
    nulls: 'adds',
  },
  /** One column of json_tuple. If a key is repeated, its last value is used. */
  json_member: partial([STRING, STRING], STRING, (text: string, key: string) => {
    const value = valuesOf(parseJson(text), key).at(-1);
    return value ? unquoted(value) : null;
  }),
  json_array_length: partial([STRING], INT, (text: string) => {
    const root = parseJson(text);
    return root?.kind === 'array' ? root.items.length : null;
  }),
  json_object_keys: partial([STRING], arrayOf(STRING), (text: string) => {
    const root = parseJson(text);
    return root?.kind === 'object' ? root.entries.map(([key]) => key) : null;
  }),
  to_json: {
    resolve: given((type) => isNested(type) && takes([type], STRING)),
    implement: ({ args }) => jsonWriter(args[0]!.type),
  },
};
