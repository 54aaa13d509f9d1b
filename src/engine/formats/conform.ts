/**
 * The files of one table may differ in their columns. This finds the table's columns, and converts each file's to
 * them.
 */
import { ColumnBuilder } from '../columns/builder.js';
import { allocate, type Column, isValid, valueAt } from '../columns/column.js';
import {
  asDecimal,
  type DataType,
  decimalOf,
  DOUBLE,
  estimatedWidth,
  isFloating,
  isIntegral,
  MAX_PRECISION,
  type Member,
  sameType,
  structOf,
  typeName,
  type Value,
} from '../data-type.js';
import { caster } from '../expressions/functions/cast.js';

/** Names match in any case, as in SQL. */
export function indexOfName(members: readonly { name: string }[], name: string): number {
  const exact = members.findIndex((member) => member.name === name);
  return exact >= 0 ? exact : members.findIndex((member) => member.name.toLowerCase() === name.toLowerCase());
}

export function mergeColumns(known: readonly Member[], found: readonly Member[]): Member[] {
  const merged = [...known];
  for (const { name, type } of found) {
    const index = indexOfName(known, name);
    const earlier = known[index];
    const wider = earlier ? widerType(earlier.type, type) : type;
    if (!wider)
      throw new Error(
        `its column ${name} is ${typeName(type)}, but ${typeName(earlier!.type)} in another file`,
      );
    merged[earlier ? index : merged.length] = { name: earlier?.name ?? name, type: wider };
  }
  return merged;
}

/** The type that holds every value of both exactly. */
function widerType(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'struct' && b.kind === 'struct') return structOf(mergeColumns(a.members, b.members));
  if ('element' in a && 'element' in b && a.kind === b.kind) {
    const element = widerType(a.element, b.element);
    return element && ({ ...a, element } as DataType);
  }
  if (isIntegral(a) && isIntegral(b)) return estimatedWidth(a) > estimatedWidth(b) ? a : b;
  if ([a, b].every((type) => isFloating(type) || (isIntegral(type) && type.kind !== 'bigint'))) return DOUBLE;
  if (![a, b].every((type) => isIntegral(type) || type.kind === 'decimal')) return undefined;
  const [x, y] = [asDecimal(a), asDecimal(b)];
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.precision - x.scale, y.precision - y.scale) + scale;
  return precision <= MAX_PRECISION ? decimalOf(precision, scale) : undefined;
}

/** Groups of types whose stored values Spark reads as any type of the group. */
const ALIKE = [
  ['string', 'binary'],
  ['timestamp', 'timestamp_ntz'],
];

export function conform(column: Column, { name, type }: Member): Column {
  const { type: stored, length, members, elements } = column;
  if (sameType(stored, type)) return column;
  if (stored.kind === 'void') return constantColumn(type, null, length);
  // Parquet stores a column of nothing but NULL as INT.
  if (type.kind === 'void' && Array.from({ length }).every((_, row) => !isValid(column, row)))
    return constantColumn(type, null, length);
  if (ALIKE.some((kinds) => kinds.includes(stored.kind) && kinds.includes(type.kind)))
    return { ...column, type };
  if (stored.kind === type.kind && 'element' in type)
    return { ...column, type, elements: conform(elements!, { name, type: type.element }) };
  if (stored.kind === 'struct' && type.kind === 'struct') {
    const conformed = type.members.map((member) => {
      const found = members![indexOfName(stored.members, member.name)];
      return found ? conform(found, member) : constantColumn(member.type, null, length);
    });
    return { ...column, type, members: conformed };
  }
  const wider = widerType(type, stored);
  if (!wider || !sameType(wider, type))
    throw new Error(`its column ${name} is ${typeName(stored)}, which cannot be read as ${typeName(type)}`);
  const cast = caster(stored, type);
  const builder = new ColumnBuilder(type, length);
  for (let row = 0; row < length; row++) {
    const value = valueAt(column, row);
    builder.push(value === null ? null : cast(value));
  }
  return builder.finish();
}

export function constantColumn(type: DataType, value: Value, length: number): Column {
  if (typeof value === 'number') return { type, length, values: allocate(type, length).fill(value as never) };
  const builder = new ColumnBuilder(type, length);
  for (let row = 0; row < length; row++) builder.push(value);
  return builder.finish();
}
