/** SQL as it was written: names are not yet resolved and nothing is typed but literals. */
import type { Position } from '../../spark/sql/sql-error.js';
import type { DataType, Value } from '../data-type.js';

export type Placed<T> = Readonly<T> & { readonly position: Position };

/** An expression. It may hold a query, and a query holds expressions, so both are defined in this file. */
export type Syntax = Placed<
  | { kind: 'literal'; value: Value; type: DataType }
  /** A column, which may come after the name of its table and before those of struct members. */
  | { kind: 'name'; parts: string[] }
  /** `path` leads to a table or a struct, or is empty. */
  | { kind: 'star'; path: string[] }
  /** TRY_CAST is lenient. */
  | { kind: 'cast'; operand: Syntax; type: DataType; isLenient?: boolean }
  | { kind: 'lambda'; parameters: string[]; body: Syntax }
  /** Operators, CASE and IN with a list are calls too. */
  | {
      kind: 'call';
      name: string;
      args: Syntax[];
      distinct?: boolean;
      filter?: Syntax;
      ignoreNulls?: boolean;
      /** For a struct: the names that AS gives its members. */
      aliases?: (string | undefined)[];
      /** Whether it is a struct that was written as `(a, b)`. */
      isRow?: boolean;
    }
  /** Only IN has operands. */
  | { kind: 'subquery'; use: 'scalar' | 'exists' | 'in'; query: Query; operands: Syntax[] }
  | { kind: 'window'; call: Syntax; over: WindowSpec | string }
>;

export type SyntaxOf<Kind extends Syntax['kind']> = Extract<Syntax, { kind: Kind }>;

export function callSyntax(name: string, position: Position, ...args: Syntax[]): Syntax {
  return { kind: 'call', name, args, position };
}

export type Hint = Placed<{ name: string; args: Syntax[] }>;
export type Alias = Placed<{ name: string; columns?: string[] }>;
export type JoinType =
  | 'Inner'
  | 'Cross'
  | 'LeftOuter'
  | 'RightOuter'
  | 'FullOuter'
  | 'LeftSemi'
  | 'LeftAnti'
  /** Every left row, with whether it has a match. Only subqueries give rise to this and the next. */
  | 'ExistenceJoin'
  /** A left outer join that fails if a row has a second match. */
  | 'LeftSingle';

export type Source = Placed<
  /** `database` holds the names before the table's own. */
  | { kind: 'table'; name: string; database?: string[] }
  | { kind: 'function'; name: string; args: Syntax[] }
  | { kind: 'subquery'; query: Query }
  | { kind: 'aliased'; source: Source; alias: Alias }
  | {
      kind: 'join';
      type: JoinType;
      left: Source;
      right: Source;
      on?: Syntax;
      using?: string[] | 'natural';
      /** Whether the right side may use the columns of the left. */
      lateral: boolean;
    }
  | { kind: 'lateralView'; source: Source; generator: Syntax; outer: boolean; alias: Alias }
  | { kind: 'pivot'; source: Source; aggregates: SelectItem[]; columns: Syntax[]; values: SelectItem[] }
>;

export type SourceOf<Kind extends Source['kind']> = Extract<Source, { kind: Kind }>;

export interface SelectItem {
  readonly value: Syntax;
  /** Only a generator can have several. */
  readonly aliases?: string[];
  /** The columns that a `*` leaves out. */
  readonly except?: Syntax[];
}

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface OrderItem extends Direction {
  readonly value: Syntax;
}

/** Without an offset, an end is UNBOUNDED. */
export type FrameEnd = 'current' | { readonly offset?: Syntax; readonly preceding: boolean };
export type FrameSpec = Placed<{ unit: 'rows' | 'range'; start: FrameEnd; end: FrameEnd }>;

export interface WindowSpec {
  readonly partitionBy: Syntax[];
  readonly orderBy: OrderItem[];
  readonly frame?: FrameSpec;
}

export interface GroupBy {
  readonly keys: Syntax[];
  /** ROLLUP and CUBE are spelled out as these. */
  readonly sets?: Syntax[][];
}

export type Select = Placed<{
  kind: 'select';
  hints: Hint[];
  distinct: boolean;
  items: SelectItem[];
  from?: Source;
  where?: Syntax;
  groupBy?: GroupBy;
  having?: Syntax;
  windows?: { name: string; window: WindowSpec | string }[];
}>;

export type SetOperation = Placed<{
  kind: 'setOperation';
  operator: 'UNION' | 'INTERSECT' | 'EXCEPT';
  /** Only a UNION has more than two. */
  inputs: QueryBody[];
  distinct: boolean;
}>;

export type QueryBody = Select | Placed<{ kind: 'values'; rows: Syntax[][] }> | SetOperation | Query;

export interface NamedQuery {
  readonly alias: Alias;
  readonly query: Query;
}

/** The clauses that say where rows go and in what order. CLUSTER BY is DISTRIBUTE BY with SORT BY. */
export interface Arrangement {
  readonly orderBy: OrderItem[];
  /** Makes `orderBy` a SORT BY. */
  readonly withinPartitions?: boolean;
  readonly distributeBy?: Syntax[];
}

export type Query = Arrangement &
  Placed<{ kind: 'query'; ctes: NamedQuery[]; body: QueryBody; limit?: Syntax; offset?: Syntax }>;
