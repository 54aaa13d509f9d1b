/** Chooses operators for a logical plan. AQE calls it again after each stage, with more knowledge. */
import type { Side } from '../../../spark/plan/joins.js';
import { DYNAMIC_PRUNING, EXCHANGE_REUSE } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import { foldsOf, foldType } from '../../expressions/aggregates/calls.js';
import {
  aggregatesIn,
  conjunction,
  conjuncts,
  type Expression,
  newAttribute,
  passThrough,
  type SortKey,
  valuesOf,
  withoutDuplicates,
} from '../../expressions/expression.js';
import { isPure } from '../../expressions/functions/catalog.js';
import { type Logical, type LogicalPlan, outputOf } from '../../logical/plan.js';
import { defaultParallelism, shufflePartitions } from '../../settings.js';
import { readsOnlyPartitions } from '../../tables/partitions.js';
import { SINGLE_PARTITION } from '../layout.js';
import {
  above,
  type CachedTable,
  newNodeId,
  type Operation,
  type Partitioning,
  type PhysicalPlan,
  type Sink,
} from '../plan.js';
import { ensureRequirements } from './ensure-requirements.js';
import { planJoin } from './plan-join.js';
import { pruneDynamically } from './prune-dynamically.js';
import type { SideFacts } from './select-join.js';
import { withGroupLimit } from './window-group-limit.js';

export interface PlanningContext {
  readonly settings: Settings;
  readonly sink: Sink;
  /** The physical plans of the nodes whose stages have started. These are kept as they are. */
  readonly started: ReadonlyMap<LogicalPlan, PhysicalPlan>;
  readonly factsOf: (join: Logical<'join'>, side: Side) => SideFacts;
}

export function planQuery(root: LogicalPlan, context: PlanningContext): PhysicalPlan {
  const { settings, sink } = context;
  const operators = (sink === 'driver' ? planRootLimit(root, context) : undefined) ?? plan(root, context);
  const complete = ensureRequirements(operators, shufflePartitions(settings));
  const pruned =
    settings.get(DYNAMIC_PRUNING) && settings.get(EXCHANGE_REUSE) ? pruneDynamically(complete) : complete;
  return typeof sink === 'string' ? pruned : { ...above(pruned, { kind: 'write', ...sink }), output: [] };
}

function planRootLimit(root: LogicalPlan, context: PlanningContext): PhysicalPlan | undefined {
  const limit = root.kind === 'project' ? root.child : root;
  if (limit.kind !== 'limit' || context.started.has(root) || context.started.has(limit)) return undefined;
  const columns = root.kind === 'project' ? root.columns : outputOf(root).map(passThrough);
  const [input, order] = withoutSort(limit.child);
  // The driver evaluates these, and only a task can evaluate a UDF or rand().
  if (!valuesOf([...columns, ...order]).every(isPure)) return undefined;
  return implementing(
    root,
    { kind: 'collectLimit', limit: limit.limit, offset: limit.offset ?? 0, order, columns },
    plan(input, context),
  );
}

/**
 * Under a limit, a sort needs no range partitioning: the first rows overall are among the first rows of each
 * partition.
 */
function withoutSort(node: LogicalPlan): [input: LogicalPlan, order: readonly SortKey[]] {
  return node.kind === 'sort' && !node.withinPartitions ? [node.child, node.order] : [node, []];
}

function implementing(logical: LogicalPlan, operation: Operation, ...children: PhysicalPlan[]): PhysicalPlan {
  return { ...operation, id: newNodeId(), children, output: outputOf(logical), logical };
}

function plan(node: LogicalPlan, context: PlanningContext): PhysicalPlan {
  const started = context.started.get(node);
  if (started) return started;
  const from = (operation: Operation, ...inputs: LogicalPlan[]): PhysicalPlan =>
    implementing(node, operation, ...inputs.map((input) => plan(input, context)));

  switch (node.kind) {
    case 'range':
      return from({ kind: 'range', range: node });
    case 'scan':
      return planScan(node, []);
    case 'expand':
      return from({ kind: 'expand', projections: node.projections }, node.child);
    case 'window':
      return from(
        { kind: 'window', partitionBy: node.partitionBy, order: node.order, columns: node.columns },
        node.child,
      );
    case 'values':
      if (node.adaptive) return from({ kind: 'empty' });
      return from({
        kind: 'values',
        rows: node.rows,
        splits: Math.min(node.rows.length || 1, defaultParallelism(context.settings)),
      });
    case 'filter':
      if (node.child.kind === 'scan' && !context.started.has(node.child))
        return planFilteredScan(node, node.child);
      return implementing(
        node,
        { kind: 'filter', condition: node.condition },
        withGroupLimit(plan(node.child, context), node.condition),
      );
    case 'project':
      return from({ kind: 'project', columns: node.columns }, node.child);
    case 'explode':
      return from(
        { kind: 'explode', array: node.array, outer: node.outer, withPosition: node.position !== undefined },
        node.child,
      );
    case 'sort':
      return from({ kind: 'sort', order: node.order, global: !node.withinPartitions }, node.child);
    case 'union':
      return from({ kind: 'union' }, ...node.children);
    case 'aggregate':
      return planAggregate(node, plan(node.child, context));
    case 'limit':
      return planLimit(node, context);
    case 'repartition':
      return from(planRepartition(node, context), node.child);
    case 'join':
      return from(
        planJoin(node, (side) => context.factsOf(node, side)),
        node.left,
        node.right,
      );
  }
}

function planScan(node: Logical<'scan'>, conditions: readonly Expression[]): PhysicalPlan {
  const { table } = node;
  // Only CACHE TABLE makes this kind of table, and it gives each one its plan.
  if (table.kind === 'cached') return implementing(node, { kind: 'cacheScan', table: table as CachedTable });
  const partitionFilters = conditions.filter((condition) => readsOnlyPartitions(condition, table.files));
  const dataFilters = conditions.filter((condition) => !partitionFilters.includes(condition));
  return implementing(node, { kind: 'fileScan', table, partitionFilters, dataFilters, pruners: [] });
}

/**
 * A condition on partition columns is fully applied by choosing the folders. Any other condition only lets the reader
 * skip some rows.
 */
function planFilteredScan(node: Logical<'filter'>, source: Logical<'scan'>): PhysicalPlan {
  const scan = planScan(source, conjuncts(node.condition));
  const condition = scan.kind === 'fileScan' ? conjunction(scan.dataFilters) : node.condition;
  return condition ? implementing(node, { kind: 'filter', condition }, scan) : { ...scan, logical: node };
}

function planRepartition(
  { method, keys, count: requested }: Logical<'repartition'>,
  { settings }: PlanningContext,
): Operation {
  const count = requested ?? shufflePartitions(settings);
  if (method === 'coalesce') return { kind: 'coalesce', count };

  const rebalance = keys.length > 0 ? 'REBALANCE_PARTITIONS_BY_COL' : 'REBALANCE_PARTITIONS_BY_NONE';
  const origin =
    method === 'rebalance'
      ? rebalance
      : requested === undefined
        ? 'REPARTITION_BY_COL'
        : 'REPARTITION_BY_NUM';
  const shuffle = (partitioning: Partitioning): Operation => ({ kind: 'shuffle', origin, partitioning });
  if (count === 1) return shuffle(SINGLE_PARTITION);
  if (keys.length === 0) return shuffle({ kind: 'roundRobin', count });
  return shuffle(
    method === 'range'
      ? { kind: 'range', order: keys, count }
      : { kind: 'hash', keys: valuesOf(keys), count },
  );
}

function planAggregate(node: Logical<'aggregate'>, child: PhysicalPlan): PhysicalPlan {
  const { keys, columns } = node;
  const aggregates = withoutDuplicates(valuesOf(columns).flatMap(aggregatesIn)).map((call) => ({
    call,
    buffers: foldsOf(call).map((fold) => newAttribute(fold.name, foldType(fold))),
  }));
  const partial = {
    ...implementing(node, { kind: 'partialAggregate', keys, aggregates }, child),
    output: [...keys, ...aggregates.flatMap(({ buffers }) => buffers)],
  };
  return implementing(node, { kind: 'finalAggregate', keys, aggregates, columns }, partial);
}

function planLimit(node: Logical<'limit'>, context: PlanningContext): PhysicalPlan {
  const [input, order] = withoutSort(node.child);
  const firstRows = (child: PhysicalPlan, global: boolean): PhysicalPlan => {
    const ordered =
      order.length > 0 ? implementing(node, { kind: 'sort', order, global: false }, child) : child;
    const { limit, offset = 0 } = node;
    const rows = global ? { limit, offset } : { limit: limit + offset, offset: 0 };
    return implementing(node, { kind: 'limit', ...rows, global }, ordered);
  };
  const gather: Operation = {
    kind: 'shuffle',
    partitioning: SINGLE_PARTITION,
    origin: 'ENSURE_REQUIREMENTS',
  };
  return firstRows({ ...above(firstRows(plan(input, context), false), gather), logical: node }, true);
}
