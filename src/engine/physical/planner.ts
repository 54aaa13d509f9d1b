/** Chooses operators for a logical plan. AQE calls it again after each stage, with more knowledge. */
import type { Side } from '../../spark/plan-joins.js';
import { foldsOf, foldType } from '../expressions/aggregates.js';
import {
  aggregatesIn,
  newAttribute,
  passThrough,
  type SortKey,
  valuesOf,
  withoutDuplicates,
} from '../expressions/expression.js';
import { joinKeys } from '../logical/join-keys.js';
import { type Logical, type LogicalPlan, outputOf } from '../logical/plan.js';
import { ensureRequirements } from './ensure-requirements.js';
import { SINGLE_PARTITION } from './layout.js';
import { above, newNodeId, type Operation, type Partitioning, type PhysicalPlan } from './plan.js';
import { selectJoin, type SideFacts } from './select-join.js';

export interface PlanningContext {
  readonly shufflePartitions: number;
  /** The physical plans of the nodes whose stages have started. These are kept as they are. */
  readonly started: ReadonlyMap<LogicalPlan, PhysicalPlan>;
  readonly factsOf: (join: Logical<'join'>, side: Side) => SideFacts;
}

export function planQuery(root: LogicalPlan, context: PlanningContext): PhysicalPlan {
  return ensureRequirements(planRootLimit(root, context) ?? plan(root, context), context.shufflePartitions);
}

function planRootLimit(root: LogicalPlan, context: PlanningContext): PhysicalPlan | undefined {
  const limit = root.kind === 'project' ? root.child : root;
  if (limit.kind !== 'limit') return undefined;
  const columns = root.kind === 'project' ? root.columns : outputOf(root).map(passThrough);
  const [input, order] = withoutSort(limit.child);
  return implementing(
    root,
    { kind: 'collectLimit', limit: limit.limit, order, columns },
    plan(input, context),
  );
}

/** Under a limit, a sort needs no range partitioning: the first rows are among each partition's first. */
function withoutSort(node: LogicalPlan): [input: LogicalPlan, order: readonly SortKey[]] {
  return node.kind === 'sort' ? [node.child, node.order] : [node, []];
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
    case 'values':
      return from({ kind: 'values', rows: node.rows });
    case 'filter':
      return from({ kind: 'filter', condition: node.condition }, node.child);
    case 'project':
      return from({ kind: 'project', columns: node.columns }, node.child);
    case 'explode':
      return from({ kind: 'explode', array: node.array, outer: node.outer }, node.child);
    case 'sort':
      return from({ kind: 'sort', order: node.order, global: true }, node.child);
    case 'union':
      return from({ kind: 'union' }, ...node.children);
    case 'aggregate':
      return planAggregate(node, plan(node.child, context));
    case 'limit':
      return planLimit(node, context);
    case 'repartition': {
      const origin = node.count === undefined ? 'REPARTITION_BY_COL' : 'REPARTITION_BY_NUM';
      return from(
        { kind: 'shuffle', origin, partitioning: requestedPartitioning(node, context) },
        node.child,
      );
    }
    case 'join': {
      const { keys, condition } = joinKeys(node);
      const sides = { left: context.factsOf(node, 'left'), right: context.factsOf(node, 'right') };
      const choice = selectJoin(node.type, keys.left.length > 0, sides);
      return from({ kind: 'join', type: node.type, keys, condition, ...choice }, node.left, node.right);
    }
  }
}

function requestedPartitioning(
  { keys, count: requested }: Logical<'repartition'>,
  context: PlanningContext,
): Partitioning {
  const count = requested ?? context.shufflePartitions;
  if (count === 1) return SINGLE_PARTITION;
  return keys.length > 0 ? { kind: 'hash', keys, count } : { kind: 'roundRobin', count };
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
    return implementing(node, { kind: 'limit', limit: node.limit, global }, ordered);
  };
  const gather: Operation = {
    kind: 'shuffle',
    partitioning: SINGLE_PARTITION,
    origin: 'ENSURE_REQUIREMENTS',
  };
  return firstRows({ ...above(firstRows(plan(input, context), false), gather), logical: node }, true);
}
