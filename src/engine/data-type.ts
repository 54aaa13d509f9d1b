export type DataType =
  | { readonly kind: 'void' | 'boolean' | 'int' | 'bigint' | 'double' | 'string' }
  | { readonly kind: 'array'; readonly element: DataType };

/** One value outside a column. INT and DOUBLE are numbers; BIGINT is a bigint. */
export type Value = null | boolean | number | bigint | string | readonly Value[];

/** The type of a bare NULL. */
export const VOID: DataType = { kind: 'void' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const INT: DataType = { kind: 'int' };
export const BIGINT: DataType = { kind: 'bigint' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };

export const arrayOf = (element: DataType): DataType => ({ kind: 'array', element });

export function typeName(type: DataType): string {
  return type.kind === 'array' ? `array<${typeName(type.element)}>` : type.kind;
}

export const sameType = (a: DataType, b: DataType): boolean => typeName(a) === typeName(b);
export const isIntegral = ({ kind }: DataType): boolean => kind === 'int' || kind === 'bigint';
export const isNumeric = (type: DataType): boolean => isIntegral(type) || type.kind === 'double';

/** The type in which values of all these types meet under Spark's ANSI rules, if there is one. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widen(common, type), VOID);
}

function widen(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'array' || b.kind === 'array') {
    const element = a.kind === 'array' && b.kind === 'array' ? widen(a.element, b.element) : undefined;
    return element && arrayOf(element);
  }
  const either = (kind: DataType['kind']): boolean => a.kind === kind || b.kind === kind;
  if (either('boolean')) return either('string') ? BOOLEAN : undefined;
  return either('double') ? DOUBLE : BIGINT;
}

/** The bytes that Spark's planner assumes for one value. */
export function estimatedWidth(type: DataType): number {
  if (type.kind === 'array') return estimatedWidth(type.element);
  return { void: 1, boolean: 1, int: 4, bigint: 8, double: 8, string: 20 }[type.kind];
}
