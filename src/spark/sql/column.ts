import { type Literal, quoteName, quoteValue } from './quoting.js';
import type { Name, NullIn, Stored } from './row-types.js';

/** A column, or a JavaScript value, that can be compared or combined with a column of `T`. */
export type Operand<T> = Column<T | null> | (T & Literal) | Alternative<T>;

/** A DECIMAL comes back as a string, and so does a time. */
type Alternative<T> = T extends number ? bigint : T extends string ? Date | Uint8Array : never;

type Numeric = Column<number | string | null> | number | bigint;
type Arithmetic<T, Other> = Column<T | ValueOf<Other>>;
type Truth = Column<boolean | null>;

export type ValueOf<Given> = Given extends Column<infer T> ? T : Stored<Given>;

/** The columns of a row by name, as a DataFrame hands them to a callback. */
export type Columns<Row> = { readonly [K in Name<Row>]: Column<Row[K]> };

/** New columns by name, and the row that they make. */
export type Selection = Readonly<Record<string, Column>>;
export type RowOf<Selected> = { -readonly [K in keyof Selected]: ValueOf<Selected[K]> } & {};

export class SortOrder {
  constructor(private readonly sql: string) {}

  static textOf(order: SortOrder): string {
    return order.sql;
  }
}

/** An expression whose values `collect` gives as `T`. */
export class Column<out T = unknown> {
  /** This property exists only for the type checker. */
  declare readonly valueType?: T;

  constructor(private readonly sql: string) {}

  /** The package exports only the type, so the text stays out of its contract. */
  static textOf(column: Column): string {
    return column.sql;
  }

  eq(other: Operand<T>): Truth {
    return this.infix('=', other);
  }

  ne(other: Operand<T>): Truth {
    return this.infix('<>', other);
  }

  lt(other: Operand<T>): Truth {
    return this.infix('<', other);
  }

  le(other: Operand<T>): Truth {
    return this.infix('<=', other);
  }

  gt(other: Operand<T>): Truth {
    return this.infix('>', other);
  }

  ge(other: Operand<T>): Truth {
    return this.infix('>=', other);
  }

  isIn(values: readonly Operand<T>[]): Truth {
    return new Column(values.length > 0 ? `(${this.sql} IN (${values.map(sqlOf).join(', ')}))` : 'FALSE');
  }

  like(pattern: string): Truth {
    return this.infix('LIKE', pattern);
  }

  isNull(): Column<boolean> {
    return new Column(`(${this.sql} IS NULL)`);
  }

  isNotNull(): Column<boolean> {
    return new Column(`(${this.sql} IS NOT NULL)`);
  }

  and(this: Truth, other: Truth): Truth {
    return this.infix('AND', other);
  }

  or(this: Truth, other: Truth): Truth {
    return this.infix('OR', other);
  }

  not(this: Truth): Truth {
    return new Column(`(NOT ${this.sql})`);
  }

  plus<Other extends Numeric>(other: Other): Arithmetic<T, Other> {
    return this.infix('+', other);
  }

  minus<Other extends Numeric>(other: Other): Arithmetic<T, Other> {
    return this.infix('-', other);
  }

  times<Other extends Numeric>(other: Other): Arithmetic<T, Other> {
    return this.infix('*', other);
  }

  dividedBy<Other extends Numeric>(other: Other): Arithmetic<T, Other> {
    return this.infix('/', other);
  }

  mod<Other extends Numeric>(other: Other): Arithmetic<T, Other> {
    return this.infix('%', other);
  }

  /** @param type SQL, such as `decimal(10,2)`. */
  cast<Type extends string>(type: Type): Column<CellOf<Lowercase<Type>> | NullIn<T>> {
    return new Column(`CAST(${this.sql} AS ${type})`);
  }

  /** A member of a struct. */
  field<K extends Name<NonNullable<T>>>(name: K): Column<NonNullable<T>[K] | NullIn<T>> {
    return new Column(`${this.sql}.${quoteName(name)}`);
  }

  asc(): SortOrder {
    return new SortOrder(`${this.sql} ASC`);
  }

  desc(): SortOrder {
    return new SortOrder(`${this.sql} DESC`);
  }

  private infix<Result>(operator: string, other: unknown): Column<Result> {
    return new Column(`(${this.sql} ${operator} ${sqlOf(other)})`);
  }
}

/** What `collect` gives for a SQL type. */
export type CellOf<Type> = Type extends 'boolean'
  ? boolean
  : Type extends 'tinyint' | 'smallint' | 'int' | 'integer' | 'bigint' | 'long' | 'float' | 'double'
    ? number
    : Type extends 'string' | 'binary' | 'date' | `timestamp${string}` | `decimal${string}`
      ? string
      : Type extends `array<${infer Item}>`
        ? CellOf<Item>[]
        : unknown;

export function sqlOf(operand: unknown): string {
  return operand instanceof Column ? Column.textOf(operand) : quoteValue(operand as Literal);
}

/** Any name returns a column, so that the engine can refuse a wrong name and suggest others. */
export function columnsOf<Row>(table?: string): Columns<Row> {
  const prefix = table === undefined ? '' : `${table}.`;
  return new Proxy({}, { get: (_, name: string) => new Column(prefix + quoteName(name)) }) as Columns<Row>;
}
