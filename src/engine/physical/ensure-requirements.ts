/** Adds the exchanges and sorts that a node needs below it and does not already get. */
import { SIDES } from '../../spark/plan-joins.js';
import { ascending, equivalent, type Expression, type SortKey, valuesOf } from '../expressions/expression.js';
import { orderingOf, partitioningsOf, SINGLE_PARTITION, startsWithOrder } from './layout.js';
import {
  above,
  childOf,
  isBroadcastJoin,
  mapChildren,
  type Partitioning,
  type Physical,
  type PhysicalPlan,
  sideOf,
} from './plan.js';

/** `count` is the number of partitions of a new shuffle. */
export function ensureRequirements(original: PhysicalPlan, count: number): PhysicalPlan {
  const plan = mapChildren(original, (child) => ensureRequirements(child, count));
  if (plan.kind === 'join')
    return {
      ...plan,
      children: isBroadcastJoin(plan) ? broadcastSides(plan) : coPartitionedSides(plan, count),
    };

  const wanted = requiredPartitioning(plan, count);
  if (!wanted || partitioningsOf(childOf(plan)).some((given) => satisfies(given, wanted))) return plan;
  return mapChildren(plan, (child) => shuffled(child, wanted));
}

function shuffled(child: PhysicalPlan, partitioning: Partitioning): PhysicalPlan {
  return above(child, { kind: 'shuffle', partitioning, origin: 'ENSURE_REQUIREMENTS' });
}

function requiredPartitioning(plan: PhysicalPlan, count: number): Partitioning | undefined {
  if (plan.kind === 'finalAggregate')
    return plan.keys.length > 0 ? { kind: 'hash', keys: plan.keys, count } : SINGLE_PARTITION;
  if (plan.kind === 'sort' && plan.global) return { kind: 'range', order: plan.order, count };
  return plan.kind === 'limit' && plan.global ? SINGLE_PARTITION : undefined;
}

function satisfies(given: Partitioning, wanted: Partitioning): boolean {
  if (given.kind === 'single') return true;
  if (wanted.kind === 'range')
    return (
      given.kind === 'range' &&
      (startsWithOrder(given.order, wanted.order) || startsWithOrder(wanted.order, given.order))
    );
  if (wanted.kind !== 'hash') return false;
  // Rows that agree on all the wanted keys also agree on some of them.
  const keys =
    given.kind === 'hash' ? given.keys : given.kind === 'range' ? valuesOf(given.order) : undefined;
  return keys?.every((key) => wanted.keys.some((other) => equivalent(key, other))) ?? false;
}

function broadcastSides(join: Physical<'join'>): PhysicalPlan[] {
  return SIDES.map((side) => {
    const child = sideOf(join, side);
    const isBroadcast = (child.kind === 'stage' ? child.stage.exchange : child).kind === 'broadcast';
    return side === join.buildSide && !isBroadcast
      ? above(child, { kind: 'broadcast', keys: join.keys[side] })
      : child;
  });
}

/** Equal keys must meet in one task: both sides hashed on exactly the join's keys, into as many partitions. */
function coPartitionedSides(join: Physical<'join'>, defaultCount: number): PhysicalPlan[] {
  const bothSingle = join.children.every((child) => partitioningsOf(child)[0]!.kind === 'single');
  const counts = SIDES.map((side) => hashedCount(sideOf(join, side), join.keys[side]));
  const count = Math.max(...counts) || defaultCount;

  return SIDES.map((side, i) => {
    const keys = join.keys[side];
    const child =
      bothSingle || counts[i] === count
        ? sideOf(join, side)
        : shuffled(sideOf(join, side), { kind: 'hash', keys, count });
    return join.strategy === 'SortMergeJoin' ? sorted(child, keys.map(ascending)) : child;
  });
}

/** The number of partitions if the plan is hashed on these keys, and otherwise 0. */
function hashedCount(plan: PhysicalPlan, keys: readonly Expression[]): number {
  const isOnKeys = (given: Partitioning): boolean =>
    given.kind === 'hash' &&
    given.keys.length === keys.length &&
    given.keys.every((key, i) => equivalent(key, keys[i]!));
  return partitioningsOf(plan).find(isOnKeys)?.count ?? 0;
}

function sorted(plan: PhysicalPlan, order: readonly SortKey[]): PhysicalPlan {
  return startsWithOrder(orderingOf(plan), order)
    ? plan
    : above(plan, { kind: 'sort', order, global: false });
}
