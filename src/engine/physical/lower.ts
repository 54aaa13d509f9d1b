/** Turns the plan of one stage into an operator tree for each of its tasks. */
import { otherSide, type Side } from '../../spark/plan-joins.js';
import type { DataType } from '../data-type.js';
import { finish, foldsOf, mergeOf } from '../expressions/aggregates.js';
import { bind, equivalent, type Expression, rewrite, valuesOf } from '../expressions/expression.js';
import { rangeLength } from '../logical/plan.js';
import type { JoinInput, Operator } from '../operators/operator.js';
import { type Segment, segmentsOf } from '../shuffle/map-output.js';
import { describe } from './describe.js';
import { partitionCount } from './layout.js';
import {
  childOf,
  isBroadcastJoin,
  type PartitionSpec,
  type Physical,
  type PhysicalPlan,
  type QueryStage,
  sideOf,
} from './plan.js';

const ALGORITHMS = {
  SortMergeJoin: 'merge',
  ShuffledHashJoin: 'hash',
  BroadcastHashJoin: 'hash',
  BroadcastNestedLoopJoin: 'loop',
} as const;

export const typesOf = ({ output }: PhysicalPlan): DataType[] => output.map(({ type }) => type);

export function bindValues<T extends { value: Expression }>(
  items: readonly T[],
  { output }: PhysicalPlan,
): T[] {
  return items.map((item) => ({ ...item, value: bind(item.value, output) }));
}

export function bindAll(expressions: readonly Expression[], { output }: PhysicalPlan): Expression[] {
  return expressions.map((expression) => bind(expression, output));
}

export function lower(plan: PhysicalPlan): Operator[] {
  const tasks = lowerNode(plan);
  const countsRows = describe(plan).metrics.includes('number of output rows');
  return countsRows ? tasks.map((input) => ({ kind: 'count', input, nodeId: plan.id })) : tasks;
}

/** What the driver still has to do with the result tasks' rows. */
export function lowerOnDriver(root: PhysicalPlan, segments: readonly Segment[]): Operator {
  if (root.kind !== 'collectLimit') return { kind: 'read', types: typesOf(root), segments };
  const input = firstRows(root, { kind: 'read', types: typesOf(childOf(root)), segments });
  return { kind: 'project', input, values: bindAll(valuesOf(root.columns), childOf(root)) };
}

function lowerNode(plan: PhysicalPlan): Operator[] {
  const child = childOf(plan);
  const each = (wrap: (input: Operator) => Operator): Operator[] => lower(child).map(wrap);

  switch (plan.kind) {
    case 'range':
      return splitRange(plan);
    case 'values':
      return [{ kind: 'values', types: typesOf(plan), rows: plan.rows }];
    case 'filter':
      return each((input) => ({ kind: 'filter', input, condition: bind(plan.condition, child.output) }));
    case 'project':
      return each((input) => ({ kind: 'project', input, values: bindAll(valuesOf(plan.columns), child) }));
    case 'explode': {
      const [array, kept] = [bind(plan.array, child.output), bindAll(plan.output.slice(0, -1), child)];
      return each((input) => ({ kind: 'explode', input, array, kept, outer: plan.outer }));
    }
    case 'partialAggregate': {
      const folds = plan.aggregates
        .flatMap(({ call }) => foldsOf(call))
        .map((fold) => ({ ...fold, input: bind(fold.input, child.output) }));
      return each((input) => ({ kind: 'aggregate', input, keys: bindAll(plan.keys, child), folds }));
    }
    case 'finalAggregate':
      return lowerFinalAggregate(plan);
    case 'sort':
      return each((input) => ({
        kind: 'sort',
        input,
        types: typesOf(child),
        order: bindValues(plan.order, child),
      }));
    case 'limit':
      return each((input) => ({
        kind: 'limit',
        limit: plan.limit,
        input: input.kind === 'sort' ? { ...input, limit: plan.limit } : input,
      }));
    case 'collectLimit':
      return each((input) => firstRows(plan, input));
    case 'union':
      return plan.children.flatMap(lower);
    case 'join':
      return lowerJoin(plan);
    case 'stage':
      return Array.from({ length: partitionCount(plan) }, (_, start) =>
        read(plan.stage, { reducers: { start, end: start + 1 } }),
      );
    case 'shuffleRead':
      return plan.specs.map((spec) => read((child as Physical<'stage'>).stage, spec));
    case 'shuffle':
    case 'broadcast':
      throw new Error('An exchange must become a stage before anything above it runs');
  }
}

function firstRows(plan: Physical<'collectLimit'>, input: Operator): Operator {
  const { limit, order } = plan;
  if (order.length === 0) return { kind: 'limit', input, limit };
  return {
    kind: 'sort',
    input,
    limit,
    types: typesOf(childOf(plan)),
    order: bindValues(order, childOf(plan)),
  };
}

function splitRange({ range }: Physical<'range'>): Operator[] {
  const { start, step, splits } = range;
  const boundary = (split: number): bigint => (BigInt(split) * rangeLength(range)) / BigInt(splits);
  return Array.from({ length: splits }, (_, i) => ({
    kind: 'range',
    start: start + boundary(i) * step,
    step,
    count: Number(boundary(i + 1) - boundary(i)),
  }));
}

function read({ exchange, result }: QueryStage, { reducers, mappers }: PartitionSpec): Operator {
  const segments = segmentsOf(
    result!.outputs.slice(mappers?.start, mappers?.end),
    reducers.start,
    reducers.end,
  );
  return {
    kind: 'read',
    types: typesOf(exchange),
    segments,
    exchangeId: exchange.kind === 'shuffle' ? exchange.id : undefined,
  };
}

/** Merging leaves the columns where the partial aggregate put them, so both steps bind to its output. */
function lowerFinalAggregate(plan: Physical<'finalAggregate'>): Operator[] {
  const child = childOf(plan);
  const keys = bindAll(plan.keys, child);
  const folds = plan.aggregates.flatMap(({ call, buffers }) =>
    foldsOf(call).map(({ name }, i) => ({ name: mergeOf(name), input: bind(buffers[i]!, child.output) })),
  );
  const finished = (node: Expression): Expression | undefined =>
    node.kind === 'aggregate'
      ? finish(node, plan.aggregates.find(({ call }) => equivalent(call, node))!.buffers)
      : undefined;
  const values = bindAll(
    plan.columns.map(({ value }) => rewrite(value, finished)),
    child,
  );
  return lower(child).map((input) => ({
    kind: 'project',
    values,
    input: { kind: 'aggregate', input, keys, folds },
  }));
}

function lowerJoin(plan: Physical<'join'>): Operator[] {
  const { type, buildSide, strategy } = plan;
  const inputsOf = (side: Side): JoinInput[] => {
    const child = sideOf(plan, side);
    const [types, keys] = [typesOf(child), bindAll(plan.keys[side], child)];
    return lower(child).map((input) => ({ input, types, keys }));
  };
  const builds = inputsOf(buildSide);
  const broadcastId = isBroadcastJoin(plan) ? sideOf(plan, buildSide).id : undefined;
  const condition =
    plan.condition &&
    bind(
      plan.condition,
      plan.children.flatMap(({ output }) => output),
    );
  return inputsOf(otherSide(buildSide)).map((stream, i) => {
    const build = builds[broadcastId === undefined ? i : 0]!;
    return {
      kind: 'join',
      algorithm: ALGORITHMS[strategy],
      type,
      buildSide,
      stream,
      build,
      condition,
      broadcastId,
    };
  });
}
