/** What is known of how a node's rows are spread over partitions and ordered within them. */
import { keepsUnmatched, otherSide, SIDES } from '../../spark/plan/joins.js';
import {
  ascending,
  equivalent,
  type Expression,
  type Named,
  rewrite,
  type SortKey,
} from '../expressions/expression.js';
import { isPadded } from '../logical/join-type.js';
import { positionIn } from '../tables/stored.js';
import {
  childOf,
  isBroadcastJoin,
  nodesOf,
  type Partitioning,
  type Physical,
  type PhysicalPlan,
  sideOf,
} from './plan.js';

export const SINGLE_PARTITION: Partitioning = { kind: 'single', count: 1 };

const UNKNOWN: Partitioning = { kind: 'unknown', count: 0 };

/** Known only for a shuffle and for what keeps its partitioning. */
export const partitionCount = (plan: PhysicalPlan): number => partitioningsOf(plan)[0]!.count;

/**
 * Returns one or more partitionings, all of which hold. For example, an inner join is partitioned by the keys of both
 * sides.
 */
export function partitioningsOf(plan: PhysicalPlan): Partitioning[] {
  switch (plan.kind) {
    case 'range':
      return [
        plan.range.splits === 1
          ? SINGLE_PARTITION
          : { kind: 'range', order: orderingOf(plan), count: plan.range.splits },
      ];
    case 'values':
    case 'empty':
    case 'fileScan':
    case 'broadcast':
    case 'union':
    case 'expand':
      return [UNKNOWN];
    case 'cacheScan':
      return cachedPartitionings(plan);
    case 'coalesce':
      return [plan.count === 1 ? SINGLE_PARTITION : UNKNOWN];
    case 'shuffle':
      return [plan.partitioning];
    case 'stage':
      return partitioningsOf(plan.stage.exchange);
    case 'shuffleRead': {
      const count = plan.specs.length;
      if (!readsWholeReducers(plan)) return [{ kind: 'unknown', count }];
      return partitioningsOf(childOf(plan)).map((partitioning) => ({ ...partitioning, count }));
    }
    case 'join':
      return joinPartitionings(plan);
    case 'project':
    case 'finalAggregate':
      return renamedPartitionings(childOf(plan), plan.columns);
    default:
      return partitioningsOf(childOf(plan));
  }
}

/** Whether each reducer's rows are still together, and in one task only. */
function readsWholeReducers({ specs }: Physical<'shuffleRead'>): boolean {
  return specs.every(
    ({ reducers, mappers }, i) => !mappers && reducers.start >= (specs[i - 1]?.reducers.end ?? 0),
  );
}

function renamedPartitionings(plan: PhysicalPlan, columns: readonly Named[]): Partitioning[] {
  return partitioningsOf(plan).map((partitioning) => {
    if (partitioning.kind === 'hash')
      return { ...partitioning, keys: partitioning.keys.map((key) => renamed(key, columns)) };
    return partitioning.kind === 'range'
      ? { ...partitioning, order: renamedOrder(partitioning.order, columns) }
      : partitioning;
  });
}

/**
 * Coalesced partitions have boundaries that no other shuffle shares, so they cannot be paired with another shuffle's.
 */
function cachedPartitionings({ table, output }: Physical<'cacheScan'>): Partitioning[] {
  const { current, phase } = table.plan;
  if (phase !== 'final' || nodesOf(current).some(({ kind }) => kind === 'shuffleRead')) return [UNKNOWN];
  return renamedPartitionings(
    current,
    output.map((attribute) => ({ attribute, value: current.output[positionIn(table, attribute)]! })),
  );
}

function joinPartitionings(join: Physical<'join'>): Partitioning[] {
  if (join.strategy === 'CartesianProduct' || join.type === 'FullOuter') return [UNKNOWN];
  if (isBroadcastJoin(join)) return partitioningsOf(sideOf(join, otherSide(join.buildSide)));
  // The NULLs that pad a side appear in every partition, so its keys no longer say where a row is.
  const intact = SIDES.filter((side) => !isPadded(join.type, side));
  return intact.flatMap((side) => partitioningsOf(sideOf(join, side)));
}

export function orderingOf(plan: PhysicalPlan): readonly SortKey[] {
  switch (plan.kind) {
    case 'range': {
      const descending = plan.range.step < 0n;
      return [{ ...ascending(plan.range.id), descending, nullsFirst: !descending }];
    }
    case 'sort':
      return plan.order;
    case 'filter':
    case 'limit':
    case 'window':
      return orderingOf(childOf(plan));
    case 'project':
      return renamedOrder(orderingOf(childOf(plan)), plan.columns);
    case 'join':
      return keepsOrder(plan) ? orderingOf(sideOf(plan, otherSide(plan.buildSide))) : [];
    default:
      return [];
  }
}

/** The build side's unmatched rows come last, and a join that spills outputs its rows out of order. */
function keepsOrder({ type, strategy, buildSide }: Physical<'join'>): boolean {
  return (
    (strategy === 'SortMergeJoin' || strategy === 'BroadcastHashJoin') && !keepsUnmatched(type, buildSide)
  );
}

export function startsWithOrder(order: readonly SortKey[], prefix: readonly SortKey[]): boolean {
  return prefix.every((key, i) => {
    const other = order[i];
    return (
      other?.descending === key.descending &&
      other.nullsFirst === key.nullsFirst &&
      equivalent(other.value, key.value)
    );
  });
}

function renamed(expression: Expression, columns: readonly Named[]): Expression {
  return rewrite(expression, (node) => columns.find(({ value }) => equivalent(value, node))?.attribute);
}

function renamedOrder(order: readonly SortKey[], columns: readonly Named[]): SortKey[] {
  return order.map((key) => ({ ...key, value: renamed(key.value, columns) }));
}
