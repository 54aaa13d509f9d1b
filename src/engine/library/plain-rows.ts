/** Between rows as JavaScript objects and the engine's columns. */
import { kindOf } from '../../spark/sql/quoting.js';
import type { AnyRow, Cell } from '../../spark/sql/row-types.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { batchOf } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DOUBLE,
  type Member,
  STRING,
  structOf,
  TIMESTAMP,
  type Value,
  VOID,
} from '../data-type.js';
import type { JsonValue } from '../query-result.js';

type Fields = Readonly<Record<string, unknown>>;

/** This limit also stops an object that contains itself. */
const MAX_DEPTH = 32;

/** The types are inferred from all rows. `names` are columns to include even if no row has them. */
export function batchOfObjects(
  rows: readonly object[],
  names: readonly string[],
): { members: Member[]; batch: Batch } {
  const stray = rows.findIndex((row) => !isFields(row));
  if (stray >= 0) throw new SqlError(`Row ${stray} must be an object, not ${kindOf(rows[stray])}`);
  const members = membersOf(rows as readonly Fields[], [], names);
  if (members.length === 0)
    throw new SqlError('The rows have no columns; name the columns in the types argument');
  const values = (rows as readonly Fields[]).map((row) => valuesOf(row, members));
  return {
    members,
    batch: batchOf(
      members.map(({ type }) => type),
      values,
    ),
  };
}

function membersOf(
  rows: readonly Fields[],
  path: readonly string[],
  known: readonly string[] = [],
): Member[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  return [...new Set([...names, ...known])].map((name) => ({
    name,
    type: typeOf(
      rows.map((row) => fieldOf(row, name)),
      [...path, name],
    ),
  }));
}

function typeOf(all: readonly unknown[], path: readonly string[]): DataType {
  if (path.length > MAX_DEPTH)
    throw new SqlError(`The column ${path[0]!} nests more than ${MAX_DEPTH} levels`);
  const values = all.filter((value) => value !== null && value !== undefined);
  if (values.length === 0) return VOID;
  if (values.every((value) => typeof value === 'boolean')) return BOOLEAN;
  if (values.every(isLong)) return BIGINT;
  if (values.every((value) => typeof value === 'number')) return DOUBLE;
  if (values.every((value) => typeof value === 'string')) return STRING;
  if (values.every((value) => value instanceof Date && !Number.isNaN(value.getTime()))) return TIMESTAMP;
  if (values.every((value) => value instanceof Uint8Array)) return BINARY;
  if (values.every(Array.isArray)) return arrayOf(typeOf(values.flat(), [...path, 'element']));
  if (values.every(isFields)) return structOf(membersOf(values, path));
  const kinds = new Set(values.map((value) => (typeof value === 'number' ? 'a number' : kindOf(value))));
  throw new SqlError(
    `No SQL type fits every value of ${path.join('.')}, which holds ${[...kinds].join(' and ')}`,
  );
}

function isLong(value: unknown): boolean {
  return typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}

/** A Map or a Set keeps its contents out of its fields, and would come out empty. */
function isFields(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === '[object Object]';
}

const fieldOf = (row: Fields, name: string): unknown => (Object.hasOwn(row, name) ? row[name] : null);

function valuesOf(row: Fields, members: readonly Member[]): Value[] {
  return members.map(({ name, type }) => toValue(fieldOf(row, name), type));
}

function toValue(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  switch (type.kind) {
    case 'bigint':
      return BigInt(value as number | bigint);
    case 'timestamp':
      return BigInt((value as Date).getTime()) * 1000n;
    case 'binary':
      return Buffer.from(value as Uint8Array).toString('latin1');
    case 'array':
      return Array.from(value as unknown[], (item) => toValue(item, type.element));
    case 'struct':
      return valuesOf(value as Fields, type.members);
    default:
      return value as Value;
  }
}

/** A struct becomes an object, in which one of two fields with the same name would be lost. */
export function refuseRepeatedFields(column: string, type: DataType): void {
  if ('element' in type) refuseRepeatedFields(column, type.element);
  if (type.kind !== 'struct') return;
  const seen = new Set<string>();
  for (const member of type.members) {
    if (seen.has(member.name))
      throw new SqlError(`A struct in ${column} has two fields named ${member.name}; rename one with AS`);
    seen.add(member.name);
    refuseRepeatedFields(column, member.type);
  }
}

/** A result's row, or a struct, as an object. */
export function objectOf(values: readonly JsonValue[], members: readonly Member[]): AnyRow {
  return Object.fromEntries(members.map(({ name, type }, i) => [name, toCell(values[i] ?? null, type)]));
}

function toCell(value: JsonValue, type: DataType): Cell {
  if (!Array.isArray(value)) return value;
  if (type.kind === 'struct') return objectOf(value, type.members);
  return 'element' in type ? value.map((item) => toCell(item, type.element)) : value;
}
