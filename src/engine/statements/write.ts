/** Writing a query's rows to files, whole or not at all. */
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { prepare } from '../adaptive/prepare.js';
import { type Relation, sameName } from '../analyzer/names/scope.js';
import type { Member, Value } from '../data-type.js';
import { ascending, attributesOf, type Expression } from '../expressions/expression.js';
import type { Layout } from '../formats/table.js';
import { StagedWrite, type WriteMode } from '../formats/write/staged-write.js';
import { type LogicalPlan, named, project } from '../logical/plan.js';
import type { QueryPlan } from '../physical/plan.js';
import type { FileClauses } from '../sql/statement.js';
import { requireFormat } from '../tables/locations.js';
import type { TableUpdate } from '../tables/session-catalog.js';
import type { StatementContext } from './context.js';

export interface Write extends TableUpdate {
  readonly source: LogicalPlan;
  /**
   * Expressions over the source's columns: one for each data column of the layout, then one for each partition
   * column.
   */
  readonly values: readonly Expression[];
  readonly location: string;
  readonly layout: Layout;
  readonly mode: WriteMode;
  /** The values of the leading partition columns, if an overwrite is limited to them. */
  readonly scope?: readonly Value[];
}

export const columnsOf = ({ dataColumns, partitionColumns }: Layout): Member[] => [
  ...dataColumns,
  ...partitionColumns,
];

export function declaredLayout(
  { format = 'parquet', options, partitionBy }: FileClauses,
  columns: readonly Member[],
): Layout {
  requireDistinctNames(columns);
  const partitionColumns = [...new Set(partitionBy.map((name) => requireColumn(columns, name)))];
  const dataColumns = columns.filter((column) => !partitionColumns.includes(column));
  if (dataColumns.length === 0) throw new SqlError('A table needs a column that is not a partition column');
  return { format: requireFormat(format), options, dataColumns, partitionColumns };
}

export function requireDistinctNames(columns: readonly { name: string }[]): void {
  const twice = columns.find(({ name }, i) => columns.findIndex((other) => sameName(other.name, name)) < i);
  if (twice) throw new SqlError(`[COLUMN_ALREADY_EXISTS] There are two columns named ${twice.name}`);
}

export function requireColumn(columns: readonly Member[], name: string): Member {
  const column = columns.find((candidate) => sameName(candidate.name, name));
  if (column) return column;
  throw new SqlError(
    `There is no column ${name}; the columns are ${columns.map((other) => other.name).join(', ')}`,
  );
}

/** A write whose files take their columns from the query. */
export function writeOf(
  { plan, fields }: Relation,
  files: FileClauses,
  location: string,
  mode: Write['mode'],
): Write {
  const columns = fields.map(({ name, attribute }) => ({ name, type: attribute.type }));
  const layout = declaredLayout(files, columns);
  const values = columnsOf(layout).map((column) => fields[columns.indexOf(column)]!.attribute);
  return { source: plan, values, location, layout, mode };
}

/** Each task sorts its rows by partition, so that it has one file open at a time. */
export function planWrite(
  { source, values, location, layout, mode }: Write,
  folder: string,
  settings: Settings,
): QueryPlan {
  const columns = columnsOf(layout).map(({ name }, i) => named(name, values[i]!));
  const order = attributesOf(columns).slice(layout.dataColumns.length).map(ascending);
  const rows = project(source, columns);
  const sink = {
    target: { ...layout, folder },
    location,
    mode: mode === 'append' ? 'Append' : 'Overwrite',
  } as const;
  return prepare(
    order.length > 0 ? { kind: 'sort', child: rows, order, withinPartitions: true } : rows,
    settings,
    sink,
  );
}

export async function runWrite(
  write: Write,
  { catalog, settings, execute }: StatementContext,
): Promise<void> {
  const staged = new StagedWrite(write.location, write.layout, write.mode, write.scope);
  try {
    await execute(planWrite(write, staged.target.folder, settings), () => {
      const { files, bytes, folders } = staged.commit(write.definition);
      return { 'number of written files': files, 'written output': bytes, 'number of dynamic part': folders };
    });
  } catch (error) {
    staged.abort();
    throw error;
  }
  write.done?.();
  catalog.written(write.location);
}
