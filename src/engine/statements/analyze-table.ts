/** ANALYZE TABLE: one pass for the row count and each column's statistics. */
import { prepare } from '../adaptive/prepare.js';
import { valueAt } from '../columns/column.js';
import { estimatedWidth, type Member } from '../data-type.js';
import type { StatementOf } from '../sql/statement.js';
import { type ColumnStatistics, position } from '../statistics/column-statistics.js';
import { unsupported } from '../unsupported.js';
import type { StatementContext } from './context.js';
import { requireTable } from './define.js';
import { quoted, selectFrom } from './select-from.js';
import { columnsOf, requireColumn } from './write.js';

const isNested = ({ type }: Member): boolean => ['array', 'map', 'struct'].includes(type.kind);
const variesInSize = ({ type }: Member): boolean => type.kind === 'string' || type.kind === 'binary';

/**
 * Always four aggregates: the count of values that are not NULL, the distinct count, and then the average length or
 * the minimum and maximum.
 */
function aggregatesOf(column: Member): string[] {
  const name = quoted(column.name);
  const extent = variesInSize(column) ? [`avg(length(${name}))`, 'NULL'] : [`min(${name})`, `max(${name})`];
  return [`count(${name})`, `count(DISTINCT ${name})`, ...extent];
}

export async function analyzeTable(
  { name, scope }: StatementOf<'analyze'>,
  { catalog, settings, execute }: StatementContext,
): Promise<void> {
  const table = requireTable(name, catalog);
  if (scope === 'size') {
    catalog.setTable(name, { ...table, statistics: table.statistics ?? { columns: [] } });
    return;
  }
  const all = columnsOf(table.layout);
  const chosen =
    scope === 'rows' ? [] : scope === 'allColumns' ? all : scope.map((column) => requireColumn(all, column));
  const nested = chosen.find(isNested);
  if (nested)
    throw unsupported(`statistics for the nested column ${nested.name}; name the others with FOR COLUMNS`);

  const { plan } = selectFrom(name, ['count(*)', ...chosen.flatMap(aggregatesOf)].join(), catalog, settings);
  const [count, ...figures] = (await execute(prepare(plan, settings))).columns.map((column) =>
    valueAt(column, 0),
  );
  const rows = Number(count);
  const found = chosen.map((column, i): [string, ColumnStatistics] => {
    const [present, distinct, first = null, second = null] = figures.slice(4 * i);
    const [min, max] = [position(first, column.type), position(second, column.type)];
    const width =
      variesInSize(column) && first !== null ? Math.ceil(Number(first)) : estimatedWidth(column.type);
    return [
      column.name,
      {
        distinct: Number(distinct),
        nulls: rows - Number(present),
        width,
        range: min === undefined || max === undefined ? undefined : [min, max],
      },
    ];
  });
  const columns = [...new Map([...(table.statistics?.columns ?? []), ...found])];
  catalog.setTable(name, { ...table, statistics: { rows, columns } });
}
