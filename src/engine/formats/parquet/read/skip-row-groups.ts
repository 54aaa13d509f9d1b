/** Uses a row group's minimums, maximums and NULL counts to tell that no row in it can pass a filter. */
import type { RowGroup } from 'hyparquet';
import { type DataType, isIntegral, sameType, type Value } from '../../../data-type.js';
import type { Expression } from '../../../expressions/expression.js';
import { isModern } from '../hybrid-calendar.js';
import type { Leaf, Shape } from '../schema.js';
import { metadataOf } from './pages.js';

const MIRRORED: Readonly<Record<string, string>> = { '=': '=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

export function mayMatch(
  filter: Expression,
  group: RowGroup,
  shapeOf: (name: string) => Shape | undefined,
): boolean {
  if (filter.kind !== 'call') return true;
  const { name, args } = filter;
  if (name === 'and') return args.every((arg) => mayMatch(arg, group, shapeOf));
  if (name === 'or') return args.some((arg) => mayMatch(arg, group, shapeOf));

  const isMirrored = Object.hasOwn(MIRRORED, name) && args[0]?.kind === 'literal';
  const [operand, ...others] = isMirrored ? args.toReversed() : args;
  const leaf = operand && leafOf(operand, shapeOf);
  const statistics = leaf && metadataOf(group.columns[leaf.index]).statistics;
  if (!statistics) return true;
  if (name === 'isnull') return statistics.null_count !== 0n;
  if (name === 'isnotnull') return statistics.null_count !== group.num_rows;
  if (name !== 'in' && !Object.hasOwn(MIRRORED, name)) return true;
  if (leaf.calendar && !isModern(statistics.min_value)) return true;

  const operator = name === 'in' ? '=' : isMirrored ? MIRRORED[name]! : name;
  return others.some((other) => {
    if (other.kind !== 'literal') return true;
    // The older minimum and maximum are not used, as writers disagreed on their order.
    const fromMin = compare(statistics.min_value, other.value, other.type);
    // NaN is above all numbers in Spark, yet is left out of the maximum.
    const isFloating = leaf.type.kind === 'double' || leaf.type.kind === 'float';
    const fromMax = isFloating ? NaN : compare(statistics.max_value, other.value, other.type);
    // The bounds of a decimal are rounded, so a bound that equals the value proves nothing.
    const losesTies = leaf.type.kind !== 'decimal' && !operator.endsWith('=');
    const isAllAbove = fromMin > 0 || (fromMin === 0 && losesTies);
    const isAllBelow = fromMax < 0 || (fromMax === 0 && losesTies);
    return !((isAllAbove && !operator.startsWith('>')) || (isAllBelow && !operator.startsWith('<')));
  });
}

/** The stored column that an operand reads, if its values are the operand's. */
function leafOf(operand: Expression, shapeOf: (name: string) => Shape | undefined): Leaf | undefined {
  const [inner] = operand.kind === 'call' && operand.name === 'cast' ? operand.args : [];
  const column = inner && isIntegral(inner.type) && operand.type.kind === 'bigint' ? inner : operand;
  const shape = column.kind === 'attribute' ? shapeOf(column.name) : undefined;
  if (shape?.kind !== 'leaf' || shape.unsupported || shape.element.type === 'INT96') return undefined;
  // hyparquet scales a decimal's bounds only by the older annotation.
  if (shape.type.kind === 'decimal' && shape.element.converted_type !== 'DECIMAL') return undefined;
  return sameType(shape.type, column.type) ? shape : undefined;
}

/** The sign of `bound - value`, or NaN if it is not known. */
function compare(bound: unknown, value: Value, type: DataType): number {
  if (type.kind === 'string' && bound instanceof Uint8Array && typeof value === 'string')
    return Buffer.compare(bound, Buffer.from(value));
  if (!isNumber(bound) || !isNumber(value)) return NaN;
  const number = type.kind === 'decimal' ? Number(value) / 10 ** type.scale : value;
  return bound < number ? -1 : bound > number ? 1 : bound >= number ? 0 : NaN;
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}
