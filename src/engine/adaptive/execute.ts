/** Runs a query: first the subqueries and cached tables that it needs, then its stages. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { valueAt } from '../columns/column.js';
import { accumulatorUpdates, type Measurements } from '../metrics.js';
import { snapshot } from '../physical/explain/explain.js';
import { type CachedTable, nodesOf, type QueryPlan, type SubqueryPlan } from '../physical/plan.js';
import type { Destination, Execution } from '../scheduler/execution.js';
import { collect, runResultStage } from '../scheduler/run-stage.js';
import type { MapOutput } from '../shuffle/map-output.js';
import { prepare } from './prepare.js';
import { runStages } from './run-stages.js';

/** `commit` runs after the last task, may still fail the query, and returns the metrics of the plan's root. */
export async function execute(
  root: QueryPlan,
  execution: Execution,
  destination: Destination,
  commit?: () => Measurements,
): Promise<readonly MapOutput[]> {
  const announce = (): void => {
    if (root.isAdaptive) execution.updatePlan(snapshot(root));
  };

  const run = async (query: QueryPlan, to?: Destination): Promise<readonly MapOutput[]> => {
    execution.secrets.trace(query.initial);
    for (const node of nodesOf(query.initial))
      if (node.kind === 'cacheScan') await (node.table.filling ??= fill(node.table));
    for (const subquery of query.subqueries) await answer(subquery);
    await runStages(query, execution, announce);
    const outputs = await runResultStage(query, execution, to);
    query.phase = 'final';
    announce();
    return outputs;
  };

  const answer = async ({ subquery, plan }: SubqueryPlan): Promise<void> => {
    const { length, columns } = collect(plan, await run(plan));
    if (length > 1)
      throw new SqlError('[SCALAR_SUBQUERY_TOO_MANY_ROWS] A subquery used as a value gave more than one row');
    subquery.value = length === 0 ? null : valueAt(columns[0]!, 0);
  };

  const fill = async (table: CachedTable): Promise<void> => {
    const { logical, settings } = table.plan;
    try {
      table.partitions = await run(table.plan, { folder: table.folder });
    } catch (error) {
      // The table's stages are deleted with this query's scratch folder, so the next query must start again.
      Object.assign(table, { filling: undefined, plan: prepare(logical, settings, 'cache') });
      throw error;
    }
  };

  execution.start(snapshot(root));
  try {
    const outputs = await run(root, destination);
    if (commit) execution.reportDriverMetrics(accumulatorUpdates(root.current.id, commit()));
    execution.end();
    return outputs;
  } catch (error) {
    execution.cancel(error);
    execution.end(error instanceof Error ? error.message : String(error));
    throw error;
  }
}
