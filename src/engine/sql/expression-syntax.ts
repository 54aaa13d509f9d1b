/** Expressions as they were written: names are not yet resolved and nothing is typed but literals. */
import type { DataType, Value } from '../data-type.js';
import type { Position } from '../../spark/sql/sql-error.js';
import type { Placed, Query, WindowSpec } from './ast.js';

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
