/** The statements that the catalog carries out, and what it needs from a session to do so. */
import type { Settings } from '../../spark/settings.js';
import type { Batch } from '../columns/column.js';
import type { TableColumn } from '../formats/table.js';
import type { LogicalPlan } from '../logical/plan.js';
import type { Position } from '../sql-error.js';

/** The parts of a dotted name, as typed: `['sales']`, `['default', 'sales']` or `['csv', 'in/a.csv']`. */
export type TableName = readonly string[];

export type SaveMode = 'append' | 'overwrite' | 'ignore' | 'errorIfExists';

export interface Storage {
  /** As typed after USING. */
  readonly format?: string;
  readonly options: Readonly<Record<string, string>>;
}

/** `Query` is the syntax of a query when parsed, and a `ResolvedQuery` when it reaches the catalog. */
export type CatalogCommand<Query = ResolvedQuery> = { readonly position?: Position } & Readonly<
  | (Storage & {
      kind: 'createTable';
      name: TableName;
      /** IF NOT EXISTS is `ignore`, and OR REPLACE is `overwrite`. */
      mode: SaveMode;
      /** CREATE TEMPORARY VIEW ... USING. */
      temporary?: boolean;
      /** Includes the columns that PARTITIONED BY gives with a type. */
      columns?: readonly TableColumn[];
      partitionedBy: readonly string[];
      location?: string;
      query?: Query;
    })
  | {
      kind: 'insert';
      name: TableName;
      overwrite: boolean;
      /** PARTITION (a = 1, b): a value as text, null for NULL, or none if the query gives it. */
      partition: readonly { readonly name: string; readonly value?: string | null }[];
      columns?: readonly string[];
      query: Query;
    }
  /** INSERT OVERWRITE DIRECTORY, and a DataFrame's write to a path. */
  | (Storage & {
      kind: 'writeFolder';
      path: string;
      mode: SaveMode;
      partitionedBy: readonly string[];
      query: Query;
    })
  | { kind: 'dropTable'; name: TableName; ifExists: boolean }
  | { kind: 'analyzeTable'; name: TableName; noScan: boolean; columns?: readonly string[] | 'all' }
>;

/** An analyzed plan, not yet optimized, with the names of its output. */
export interface ResolvedQuery {
  readonly plan: LogicalPlan;
  readonly names: readonly string[];
}

export interface QueryRunner {
  readonly settings: Settings;
  /** Parses and analyzes one query. */
  resolve(sql: string): ResolvedQuery;
  /** Optimizes a plan and runs it as one SQL execution. */
  run(plan: LogicalPlan): Promise<Batch>;
}
