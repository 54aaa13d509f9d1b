import type { Member } from '../data-type.js';
import type { Options } from '../formats/table.js';
import type { NamedQuery, Placed, Query, Syntax } from './ast.js';

/** What `USING ... OPTIONS ... LOCATION ...` say about some files. */
export interface FileClauses {
  readonly format?: string;
  readonly options: Options;
  readonly location?: string;
  /** The declared columns, partition columns included. */
  readonly columns?: readonly Member[];
  readonly partitionBy: readonly string[];
}

export type IfExists = 'fail' | 'replace' | 'keep';

/** A column of a PARTITION clause. Without a value, the value comes from each row. */
export interface PartitionValue {
  readonly name: string;
  readonly value?: Syntax;
}

export type Command = Readonly<
  | { kind: 'query'; query: Query }
  | { kind: 'explain'; statement: Statement }
  /** Without a value, the setting goes back to what it was at the start. Without a key, all do. */
  | { kind: 'set'; key?: string; value?: string }
  | { kind: 'createView'; view: NamedQuery; ifExists: IfExists }
  | { kind: 'createFileView'; name: string; files: FileClauses; ifExists: IfExists }
  | { kind: 'createTable'; name: string; files: FileClauses; query?: Query; ifExists: IfExists }
  | { kind: 'drop'; what: 'table' | 'view'; name: string; mayBeAbsent: boolean }
  | {
      kind: 'insert';
      name: string;
      overwrite: boolean;
      partition: readonly PartitionValue[];
      columns?: readonly string[];
      query: Query;
    }
  | { kind: 'save'; files: FileClauses; mode: 'error' | 'overwrite' | 'append'; query: Query }
  | { kind: 'cache'; name: string; isLazy: boolean; view?: NamedQuery }
  /** Without a name, all tables. */
  | { kind: 'uncache'; name?: string; mayBeAbsent: boolean }
  | { kind: 'refresh'; name: string }
  | { kind: 'analyze'; name: string; scope: 'size' | 'rows' | 'allColumns' | readonly string[] }
  | { kind: 'describe'; name: string }
>;

export type Statement = Placed<Command & { text: string }>;
export type StatementOf<Kind extends Command['kind']> = Extract<Statement, { kind: Kind }>;
