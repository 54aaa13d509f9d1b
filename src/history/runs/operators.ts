/** A query's operators are one row of JSON, which the `operators` view opens. A run can have 100,000 queries. */
import type { OperatorCost } from '../../model/facts/operator-cost.js';
import type { StoredRun } from '../scope.js';

/** The view reads these by position. */
const FIELDS = [
  'id',
  'parent',
  'name',
  'kind',
  'table',
  'stage',
  'rowsIn',
  'rowsOut',
  'spillBytes',
  'coreMs',
  'stageShare',
  'estimated',
] as const satisfies readonly (keyof OperatorCost)[];

export function storeOperators(
  { store, run }: StoredRun,
  query: number,
  operators: readonly OperatorCost[],
): void {
  store.run(
    'INSERT OR REPLACE INTO sw_operators (run, query_id, most_ms, operators) VALUES (?, ?, ?, ?)',
    run,
    query,
    operators.reduce((most, { coreMs }) => Math.max(most, coreMs ?? 0), 0),
    JSON.stringify(operators.map((operator) => FIELDS.map((field) => operator[field]))),
  );
}

export function readOperators({ store, run }: StoredRun, query: number): OperatorCost[] {
  const sql = 'SELECT operators FROM sw_operators WHERE run = ? AND query_id = ?';
  const rows = JSON.parse(
    store.get<{ operators: string }>(sql, run, query)?.operators ?? '[]',
  ) as unknown[][];
  return rows.map((row) => Object.fromEntries(FIELDS.map((field, index) => [field, row[index]])) as never);
}

/** The queries that have the run's `count` costliest operators. */
export function queriesOfCostliestOperators({ store, run }: StoredRun, count: number): number[] {
  const sql =
    'SELECT query_id FROM sw_operators WHERE run = ? AND most_ms > 0 ORDER BY most_ms DESC, query_id LIMIT ?';
  return store.column(sql, run, count);
}
