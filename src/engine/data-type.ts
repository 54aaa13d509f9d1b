export const INTERVAL_FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second'] as const;
export type IntervalField = (typeof INTERVAL_FIELDS)[number];

/** A field of a struct, or a column of a table. */
export interface Member {
  readonly name: string;
  readonly type: DataType;
}

export type DataType = Readonly<
  | { kind: 'void' | 'boolean' | 'tinyint' | 'smallint' | 'int' | 'bigint' | 'float' | 'double' }
  /** Only a table's declared column has a length, as in VARCHAR(10). */
  | { kind: 'string'; maxLength?: number }
  | { kind: 'binary' | 'date' | 'timestamp' | 'timestamp_ntz' }
  | { kind: 'decimal'; precision: number; scale: number }
  | { kind: 'interval'; from: IntervalField; to: IntervalField }
  | { kind: 'array'; element: DataType }
  /** A list of entries, each a struct of key and value. */
  | { kind: 'map'; element: TypeOf<'struct'> }
  | { kind: 'struct'; members: readonly Member[] }
>;

export type TypeOf<Kind extends DataType['kind']> = Extract<DataType, { kind: Kind }>;

/**
 * One value outside a column.
 *
 * - number: the integers up to INT, FLOAT, DOUBLE, and DATE as days since 1970
 * - bigint: BIGINT, DECIMAL without its point, timestamps as microseconds since 1970, and intervals as
 *   months or microseconds
 * - string: STRING, and BINARY with one character for each byte
 * - array: ARRAY, a STRUCT's members, and a MAP's entries
 */
export type Value = null | boolean | number | bigint | string | readonly Value[];

/** The type of a bare NULL. */
export const VOID: DataType = { kind: 'void' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const TINYINT: DataType = { kind: 'tinyint' };
export const SMALLINT: DataType = { kind: 'smallint' };
export const INT: DataType = { kind: 'int' };
export const BIGINT: DataType = { kind: 'bigint' };
export const FLOAT: DataType = { kind: 'float' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };
export const BINARY: DataType = { kind: 'binary' };
export const DATE: DataType = { kind: 'date' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const TIMESTAMP_NTZ: DataType = { kind: 'timestamp_ntz' };

export const MAX_PRECISION = 38;
/** Decimals of up to this many digits always fit in 64 bits. */
const MAX_COMPACT_PRECISION = 18;

export const decimalOf = (precision: number, scale: number): TypeOf<'decimal'> => ({
  kind: 'decimal',
  precision,
  scale,
});
export const arrayOf = (element: DataType): DataType => ({ kind: 'array', element });
export const structOf = (members: readonly Member[]): TypeOf<'struct'> => ({ kind: 'struct', members });
export const mapOf = (key: DataType, value: DataType): DataType => ({
  kind: 'map',
  element: structOf([
    { name: 'key', type: key },
    { name: 'value', type: value },
  ]),
});

/** The narrowest interval type that has all these fields. */
export function intervalOver(fields: readonly IntervalField[]): TypeOf<'interval'> {
  const ordered = INTERVAL_FIELDS.filter((field) => fields.includes(field));
  return { kind: 'interval', from: ordered[0]!, to: ordered.at(-1)! };
}

export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'interval':
      return type.from === type.to ? `interval ${type.to}` : `interval ${type.from} to ${type.to}`;
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${type.element.members.map((member) => typeName(member.type)).join()}>`;
    case 'struct':
      return `struct<${type.members.map((member) => `${member.name}:${typeName(member.type)}`).join()}>`;
    default:
      return type.kind;
  }
}

export const sameType = (a: DataType, b: DataType): boolean => typeName(a) === typeName(b);
export const isIntegral = ({ kind }: DataType): boolean => kind.endsWith('int');
export const isFloating = ({ kind }: DataType): boolean => kind === 'float' || kind === 'double';
export const isNumeric = (type: DataType): boolean =>
  isIntegral(type) || isFloating(type) || type.kind === 'decimal';
export const isWideDecimal = (type: DataType): boolean =>
  type.kind === 'decimal' && type.precision > MAX_COMPACT_PRECISION;
export const isNested = (type: DataType): boolean => 'element' in type || 'members' in type;
export const isDatetime = ({ kind }: DataType): boolean => kind === 'date' || kind.startsWith('timestamp');
export const countsMonths = ({ from }: TypeOf<'interval'>): boolean => from === 'year' || from === 'month';

/** Maps have no order and no equality. */
export function isOrdered(type: DataType): boolean {
  if (type.kind === 'struct') return type.members.every((member) => isOrdered(member.type));
  return type.kind === 'array' ? isOrdered(type.element) : type.kind !== 'map';
}

/** An integer as a value of an integer type, unless it is out of range. */
export function fitInteger(value: bigint, type: DataType): number | bigint | undefined {
  const bits = 8 * estimatedWidth(type);
  if (BigInt.asIntN(bits, value) !== value) return undefined;
  return bits === 64 ? value : Number(value);
}

const INTEGER_DIGITS: Partial<Record<DataType['kind'], number>> = {
  tinyint: 3,
  smallint: 5,
  int: 10,
  bigint: 20,
};

/** The decimal type that holds every value of an integer or decimal type. */
export function asDecimal(type: DataType): TypeOf<'decimal'> {
  return type.kind === 'decimal' ? type : decimalOf(INTEGER_DIGITS[type.kind]!, 0);
}

/** The type to which Spark's ANSI rules convert values of all these types, if there is one. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widen(common, type), VOID);
}

function widen(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'string' || b.kind === 'string') return meetsString(a.kind === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widenNumbers(a, b);
  if (isDatetime(a) && isDatetime(b))
    return [a.kind, b.kind].includes('timestamp') ? TIMESTAMP : TIMESTAMP_NTZ;
  if (a.kind === 'interval' && b.kind === 'interval' && countsMonths(a) === countsMonths(b))
    return intervalOver([a.from, a.to, b.from, b.to]);
  if (a.kind === 'struct' && b.kind === 'struct') return widenStructs(a, b);
  const element = 'element' in a && 'element' in b && a.kind === b.kind && widen(a.element, b.element);
  return element ? ({ kind: a.kind, element } as DataType) : undefined;
}

function meetsString(other: DataType): DataType | undefined {
  if (isNumeric(other)) return isIntegral(other) ? BIGINT : DOUBLE;
  return isNested(other) || other.kind === 'interval' ? undefined : other;
}

function widenNumbers(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  if (isIntegral(a) && isIntegral(b)) return estimatedWidth(a) > estimatedWidth(b) ? a : b;
  const [x, y] = [asDecimal(a), asDecimal(b)];
  const whole = Math.max(x.precision - x.scale, y.precision - y.scale);
  const scale = Math.min(Math.max(x.scale, y.scale), MAX_PRECISION - whole);
  return decimalOf(whole + scale, scale);
}

function widenStructs(a: TypeOf<'struct'>, b: TypeOf<'struct'>): DataType | undefined {
  if (a.members.length !== b.members.length) return undefined;
  const members = a.members.flatMap(({ name, type }, i) => {
    const other = b.members[i]!;
    const common = name.toLowerCase() === other.name.toLowerCase() && widen(type, other.type);
    return common ? [{ name, type: common }] : [];
  });
  return members.length === a.members.length ? structOf(members) : undefined;
}

/** The bytes that Spark's planner assumes for one value. For a fixed-width type, that is the width. */
export function estimatedWidth(type: DataType): number {
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return 1;
    case 'smallint':
      return 2;
    case 'int':
    case 'float':
    case 'date':
      return 4;
    case 'string':
      return 20;
    case 'binary':
      return 100;
    case 'array':
    case 'map':
      return estimatedWidth(type.element);
    case 'struct':
      return type.members.reduce((sum, member) => sum + estimatedWidth(member.type), 0);
    default:
      return isWideDecimal(type) ? 16 : 8;
  }
}
