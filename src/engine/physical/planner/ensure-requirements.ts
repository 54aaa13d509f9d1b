/** Adds the exchanges and sorts that a node needs below it and does not already get. */
import { SIDES } from '../../../spark/plan/joins.js';
import {
  ascending,
  equivalent,
  type Expression,
  type SortKey,
  valuesOf,
} from '../../expressions/expression.js';
import { orderingOf, partitioningsOf, SINGLE_PARTITION, startsWithOrder } from '../layout.js';
import {
  above,
  childOf,
  countShuffles,
  isBroadcastJoin,
  mapChildren,
  pairsPartitions,
  type Partitioning,
  type Physical,
  type PhysicalPlan,
  sideOf,
} from '../plan.js';

/** `count` is the number of partitions of a new shuffle. */
export function ensureRequirements(original: PhysicalPlan, count: number): PhysicalPlan {
  const plan = mapChildren(original, (child) => ensureRequirements(child, count));
  if (plan.kind === 'join') {
    if (isBroadcastJoin(plan)) return { ...plan, children: broadcastSides(plan) };
    return pairsPartitions(plan) && !plan.isSkewed ? coPartitioned(withKeysInGivenOrder(plan), count) : plan;
  }

  const wanted = requiredPartitioning(plan, count);
  const isMet = !wanted || partitioningsOf(childOf(plan)).some((given) => satisfies(given, wanted));
  if (plan.kind !== 'window') return isMet ? plan : mapChildren(plan, (child) => shuffled(child, wanted));

  const { partitionBy, order, groupLimit } = plan;
  const inOrder = (input: PhysicalPlan): PhysicalPlan =>
    sorted(input, [...partitionBy.map(ascending), ...order]);
  const thinned = (input: PhysicalPlan): PhysicalPlan =>
    groupLimit ? above(inOrder(input), { kind: 'groupLimit', partitionBy, order, ...groupLimit }) : input;
  return mapChildren(plan, (child) => inOrder(isMet ? child : shuffled(thinned(child), wanted)));
}

/** Whether a rewritten plan has given up a partitioning that something above relied on. */
export function needsNewShuffle(plan: PhysicalPlan): boolean {
  return countShuffles(ensureRequirements(plan, 1)) > countShuffles(plan);
}

function shuffled(child: PhysicalPlan, partitioning: Partitioning): PhysicalPlan {
  return above(child, { kind: 'shuffle', partitioning, origin: 'ENSURE_REQUIREMENTS' });
}

function requiredPartitioning(plan: PhysicalPlan, count: number): Partitioning | undefined {
  const keys =
    plan.kind === 'finalAggregate' ? plan.keys : plan.kind === 'window' ? plan.partitionBy : undefined;
  if (keys) return keys.length > 0 ? { kind: 'hash', keys, count } : SINGLE_PARTITION;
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
      ? above(child, { kind: 'broadcast', keys: join.keys[side], nullAware: join.nullAware })
      : child;
  });
}

/** A side that is already hashed on the join's keys, in another order, need not be shuffled again. */
function withKeysInGivenOrder(join: Physical<'join'>): Physical<'join'> {
  const orders = SIDES.flatMap((side) =>
    partitioningsOf(sideOf(join, side)).map((given) =>
      given.kind === 'hash'
        ? given.keys.map((key) => join.keys[side].findIndex((other) => equivalent(key, other)))
        : [],
    ),
  );
  const { left, right } = join.keys;
  const order = orders.find(
    (positions) => positions.length === left.length && left.every((_, i) => positions.includes(i)),
  );
  return order
    ? { ...join, keys: { left: order.map((i) => left[i]!), right: order.map((i) => right[i]!) } }
    : join;
}

/** Equal keys must meet in one task: both sides hashed on exactly the join's keys, into as many partitions. */
function coPartitioned(join: Physical<'join'>, defaultCount: number): PhysicalPlan {
  const bothSingle = join.children.every((child) => partitioningsOf(child)[0]!.kind === 'single');
  const counts = SIDES.map((side) => hashedCount(sideOf(join, side), join.keys[side]));
  // An existing partitioning wins, because it costs nothing. One that a planned shuffle will produce can still be
  // changed.
  const free = counts.filter((_, i) => join.children[i]!.kind !== 'shuffle');
  const asked = counts.every((given) => given === counts[0]) ? counts[0]! : 0;
  const count = Math.max(0, ...free) || asked || Math.max(defaultCount, ...counts);

  const children = SIDES.map((side, i) => {
    const [child, keys] = [sideOf(join, side), join.keys[side]];
    const partitioning = { kind: 'hash', keys, count } as const;
    const isMet = bothSingle || counts[i] === count;
    const placed = isMet
      ? child
      : child.kind === 'shuffle' && counts[i]
        ? { ...child, partitioning }
        : shuffled(child, partitioning);
    return join.strategy === 'SortMergeJoin' ? sorted(placed, keys.map(ascending)) : placed;
  });
  return { ...join, children };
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
