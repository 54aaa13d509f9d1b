/** The columns that Spark finds in JSON: all keys, sorted, and text wherever values disagree in kind. */
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  type DataType,
  DOUBLE,
  INT,
  type Member,
  STRING,
  structOf,
  VOID,
} from '../../data-type.js';
import { mergeInferred, typeOfInteger } from '../text/infer-type.js';
import { isObject, type Json, numberText } from './documents.js';

/** What has been seen at one place in the documents. */
export interface Seen {
  scalar: DataType;
  items?: Seen;
  keys?: Map<string, Seen>;
}

const MAX_DEPTH = 100;
const MAX_KEYS = 10_000;

export const nothingSeen = (): Seen => ({ scalar: VOID });

export function observe(seen: Seen, json: Json, depth = 0): void {
  if (depth > MAX_DEPTH) throw new Error(`it nests over ${MAX_DEPTH} levels deep`);
  if (Array.isArray(json)) {
    seen.items ??= nothingSeen();
    for (const item of json) observe(seen.items, item, depth + 1);
  } else if (isObject(json)) {
    const keys = (seen.keys ??= new Map<string, Seen>());
    for (const [key, value] of Object.entries(json)) {
      if (!keys.has(key)) keys.set(key, nothingSeen());
      observe(keys.get(key)!, value, depth + 1);
    }
    if (keys.size > MAX_KEYS) throw new Error(`an object has over ${MAX_KEYS} keys; declare it as a MAP`);
  } else if (json !== null) seen.scalar = mergeInferred(seen.scalar, scalarType(json));
}

function scalarType(json: Json): DataType {
  const text = numberText(json);
  if (text === undefined) return typeof json === 'boolean' ? BOOLEAN : STRING;
  const type = /^-?\d+$/.test(text) ? typeOfInteger(text) : DOUBLE;
  return type === INT ? BIGINT : type;
}

export function membersOf({ keys }: Seen): Member[] {
  return [...(keys?.keys() ?? [])].sort().map((name) => ({ name, type: typeOf(keys!.get(name)!) }));
}

function typeOf(seen: Seen): DataType {
  const { scalar, items, keys } = seen;
  if ([scalar !== VOID, items, keys].filter(Boolean).length !== 1) return STRING;
  if (keys) return keys.size > 0 ? structOf(membersOf(seen)) : STRING;
  return items ? arrayOf(typeOf(items)) : scalar;
}
