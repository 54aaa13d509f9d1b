/** SQL as it was written: names are not yet resolved and nothing is typed but literals. */
import type { DataType, Value } from '../data-type.js';
import type { Position } from '../sql-error.js';

type Placed<T> = Readonly<T> & { readonly position: Position };

export type Syntax = Placed<
  | { kind: 'literal'; value: Value; type: DataType }
  | { kind: 'name'; name: string; qualifier?: string }
  | { kind: 'star'; qualifier?: string }
  | { kind: 'cast'; operand: Syntax; type: DataType }
  | { kind: 'lambda'; parameters: string[]; body: Syntax }
  /** Operators, CASE and IN are calls too. */
  | { kind: 'call'; name: string; args: Syntax[]; distinct?: boolean }
>;

export type Hint = Placed<{ name: string; args: Syntax[] }>;
export type Alias = Placed<{ name: string; columns?: string[] }>;
export type JoinType = 'Inner' | 'Cross' | 'LeftOuter' | 'RightOuter' | 'FullOuter' | 'LeftSemi' | 'LeftAnti';

export type Source = Placed<
  | { kind: 'table'; name: string }
  | { kind: 'function'; name: string; args: Syntax[] }
  | { kind: 'subquery'; query: Query }
  | { kind: 'aliased'; source: Source; alias: Alias }
  | { kind: 'join'; type: JoinType; left: Source; right: Source; on?: Syntax; using?: string[] }
  | { kind: 'lateralView'; source: Source; generator: Syntax; outer: boolean; alias: Alias }
>;

export interface SelectItem {
  readonly value: Syntax;
  readonly alias?: string;
}

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface OrderItem extends Direction {
  readonly value: Syntax;
}

export type Select = Placed<{
  kind: 'select';
  hints: Hint[];
  distinct: boolean;
  items: SelectItem[];
  from?: Source;
  where?: Syntax;
  groupBy: Syntax[];
  having?: Syntax;
}>;

export type QueryBody =
  | Select
  | Placed<{ kind: 'values'; rows: Syntax[][] }>
  | Placed<{ kind: 'union'; inputs: QueryBody[]; distinct: boolean }>
  | Query;

export interface NamedQuery {
  readonly alias: Alias;
  readonly query: Query;
}

export type Query = Placed<{
  kind: 'query';
  ctes: NamedQuery[];
  body: QueryBody;
  orderBy: OrderItem[];
  limit?: Syntax;
}>;

export type Command =
  | { readonly kind: 'set'; readonly key: string; readonly value: string }
  | { readonly kind: 'createView'; readonly view: NamedQuery; readonly replace: boolean }
  | { readonly kind: 'query'; readonly query: Query };

export type Statement = Placed<Command & { text: string }>;
