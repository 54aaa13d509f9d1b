/** What is known of how a node's rows are spread over partitions and ordered within them. */
import { otherSide, SIDES } from '../../spark/plan-joins.js';
import {
  ascending,
  equivalent,
  type Expression,
  type Named,
  rewrite,
  type SortKey,
} from '../expressions/expression.js';
import { isExistenceJoin, isInnerJoin, isPadded } from '../logical/join-type.js';
import {
  childOf,
  isBroadcastJoin,
  type Partitioning,
  type Physical,
  type PhysicalPlan,
  sideOf,
} from './plan.js';

export const SINGLE_PARTITION: Partitioning = { kind: 'single', count: 1 };

export const partitionCount = (plan: PhysicalPlan): number => partitioningsOf(plan)[0]!.count;

/** At least one description, and all are true: after an inner join, both sides' keys are. */
export function partitioningsOf(plan: PhysicalPlan): Partitioning[] {
  switch (plan.kind) {
    case 'range':
      return [
        plan.range.splits === 1
          ? SINGLE_PARTITION
          : { kind: 'range', order: orderingOf(plan), count: plan.range.splits },
      ];
    case 'values':
    case 'broadcast':
      return [{ kind: 'unknown', count: 1 }];
    case 'shuffle':
      return [plan.partitioning];
    case 'stage':
      return partitioningsOf(plan.stage.exchange);
    case 'shuffleRead': {
      const count = plan.specs.length;
      if (plan.mode === 'local') return [{ kind: 'unknown', count }];
      return partitioningsOf(childOf(plan)).map((partitioning) => ({ ...partitioning, count }));
    }
    case 'union':
      return [
        { kind: 'unknown', count: plan.children.reduce((sum, child) => sum + partitionCount(child), 0) },
      ];
    case 'join':
      return joinPartitionings(plan);
    case 'project':
    case 'finalAggregate':
      return partitioningsOf(childOf(plan)).map((partitioning) => {
        if (partitioning.kind === 'hash')
          return { ...partitioning, keys: partitioning.keys.map((key) => renamed(key, plan.columns)) };
        return partitioning.kind === 'range'
          ? { ...partitioning, order: renamedOrder(partitioning.order, plan.columns) }
          : partitioning;
      });
    default:
      return partitioningsOf(childOf(plan));
  }
}

function joinPartitionings(join: Physical<'join'>): Partitioning[] {
  if (isBroadcastJoin(join)) return partitioningsOf(sideOf(join, otherSide(join.buildSide)));
  // The NULLs that pad a side appear in every partition, so its keys no longer say where a row is.
  const intact = SIDES.filter((side) => !isPadded(join.type, side));
  if (intact.length === 0) return [{ kind: 'unknown', count: partitionCount(childOf(join)) }];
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
      return orderingOf(childOf(plan));
    case 'project':
      return renamedOrder(orderingOf(childOf(plan)), plan.columns);
    case 'join':
      // An outer join emits each batch's unmatched rows after its matched ones.
      return isInnerJoin(plan.type) || isExistenceJoin(plan.type)
        ? orderingOf(sideOf(plan, otherSide(plan.buildSide)))
        : [];
    default:
      return [];
  }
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
