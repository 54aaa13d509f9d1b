/** The common functions, typed. `call` and `expr` reach all the others. */
import { Column, sqlOf, type ValueOf } from './column.js';
import { type Literal, plainWord, quoteValue } from './quoting.js';
import type { Cell, NullIn, Stored } from './row-types.js';

type Given = Column | Literal;

export function lit<T extends Literal>(value: T): Column<Stored<T>> {
  return new Column(quoteValue(value));
}

/** @param sql Inserted unescaped, so it must not be built from untrusted text. */
export function expr<T = Cell>(sql: string): Column<T> {
  return new Column(`(${sql}\n)`);
}

/** Any SQL function by name. A JavaScript value among the arguments is a literal. */
export function call<T = Cell>(name: string, ...args: readonly Given[]): Column<T> {
  return new Column(`${plainWord(name)}(${args.map(sqlOf).join(', ')})`);
}

/** Counts the rows, or the rows in which a column is not NULL. */
export function count(column?: Column): Column<number> {
  return call('count', column ?? 1);
}

export function countDistinct(column: Column): Column<number> {
  return new Column(`count(DISTINCT ${sqlOf(column)})`);
}

export const sum = <T>(column: Column<T>): Column<T | null> => call('sum', column);
export const avg = <T>(column: Column<T>): Column<T | null> => call('avg', column);
export const min = <T>(column: Column<T>): Column<T | null> => call('min', column);
export const max = <T>(column: Column<T>): Column<T | null> => call('max', column);

export const round = <T>(column: Column<T>, digits = 0): Column<T> => call('round', column, digits);
export const lower = <T>(text: Column<T>): Column<string | NullIn<T>> => call('lower', text);
export const upper = <T>(text: Column<T>): Column<string | NullIn<T>> => call('upper', text);
export const length = <T>(text: Column<T>): Column<number | NullIn<T>> => call('length', text);

export function coalesce<T, Fallback extends Given>(
  column: Column<T>,
  fallback: Fallback,
): Column<NonNullable<T> | ValueOf<Fallback>> {
  return call('coalesce', column, fallback);
}

export function when<Then extends Given, Otherwise extends Given>(
  condition: Column<boolean | null>,
  then: Then,
  otherwise: Otherwise,
): Column<ValueOf<Then> | ValueOf<Otherwise>> {
  return call('if', condition, then, otherwise);
}
