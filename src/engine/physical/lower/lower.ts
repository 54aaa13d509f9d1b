/** Turns the plan of one stage into an operator tree for each of its tasks. */
import { BOOLEAN, INT } from '../../data-type.js';
import { finish, foldsOf, mergeOf } from '../../expressions/aggregates/calls.js';
import {
  bind,
  call,
  equivalent,
  type Expression,
  literal,
  rewrite,
  valuesOf,
} from '../../expressions/expression.js';
import type { Bound, WindowColumn } from '../../expressions/window.js';
import type { Operator } from '../../operators/operator.js';
import type { Segment } from '../../shuffle/segment.js';
import { describe } from '../explain/describe.js';
import { childOf, divide, type Physical, type PhysicalPlan } from '../plan.js';
import { bindAll, bindValues, typesOf } from './bind.js';
import { lowerJoin } from './lower-join.js';
import { isLeaf, type Leaf } from './lower-leaf.js';

/** What a node adds to each task of its child. */
type Step = (input: Operator, taskIndex: number) => Operator;

export function lower(plan: PhysicalPlan, tasksOfLeaf: (leaf: Leaf) => Operator[]): Operator[] {
  const tasks = isLeaf(plan)
    ? tasksOfLeaf(plan)
    : lowerNode(
        plan,
        plan.children.map((child) => lower(child, tasksOfLeaf)),
      );
  // A write gives no rows, and counts those that it takes.
  const countsRows = plan.kind !== 'write' && describe(plan).metrics.includes('number of output rows');
  return countsRows ? tasks.map((input) => ({ kind: 'count', input, nodeId: plan.id })) : tasks;
}

/** What the driver still has to do with the result tasks' rows. */
export function lowerOnDriver(root: Physical<'collectLimit'>, segments: readonly Segment[]): Operator {
  const leading = firstRows(root, { kind: 'read', types: typesOf(childOf(root)), segments });
  const input: Operator = { kind: 'limit', input: leading, limit: root.limit, offset: root.offset };
  return { kind: 'project', input, values: bindAll(valuesOf(root.columns), childOf(root)) };
}

/** `inputs` holds the tasks of each child. */
function lowerNode(plan: Exclude<PhysicalPlan, Leaf>, inputs: Operator[][]): Operator[] {
  const tasks = inputs.flat();
  switch (plan.kind) {
    case 'union':
      return inputs.flatMap((branch) => branch.map(asPartition));
    case 'join':
      return lowerJoin(plan, inputs);
    case 'coalesce':
      return divide(tasks.length, plan.count).map(({ start, end }) => ({
        kind: 'concatenate',
        inputs: tasks.slice(start, end).map((task, i) => asPartition(task, start + i)),
      }));
    default:
      return tasks.map(stepOf(plan));
  }
}

const asPartition = (input: Operator, index: number): Operator => ({ kind: 'partition', input, index });

function stepOf(plan: Exclude<PhysicalPlan, Leaf | Physical<'union' | 'join' | 'coalesce'>>): Step {
  const child = childOf(plan);
  switch (plan.kind) {
    case 'filter': {
      const condition = bind(plan.condition, child.output);
      return (input) => ({ kind: 'filter', input, condition });
    }
    case 'project': {
      const values = bindAll(valuesOf(plan.columns), child);
      return (input) => ({ kind: 'project', input, values });
    }
    case 'expand': {
      const projections = plan.projections.map((row) => bindAll(row, child));
      return (input) => ({ kind: 'expand', input, projections });
    }
    case 'explode': {
      const { outer, withPosition } = plan;
      const [array, kept] = [
        bind(plan.array, child.output),
        bindAll(plan.output.slice(0, withPosition ? -2 : -1), child),
      ];
      return (input) => ({ kind: 'explode', input, array, kept, outer, withPosition });
    }
    case 'partialAggregate': {
      const folds = plan.aggregates
        .flatMap(({ call }) => foldsOf(call))
        .map((fold) => ({ ...fold, input: bind(fold.input, child.output) }));
      return (input) => ({ kind: 'aggregate', input, keys: bindAll(plan.keys, child), folds, partial: true });
    }
    case 'finalAggregate':
      return finalAggregate(plan);
    case 'window':
      return windowed(plan, plan.columns);
    case 'groupLimit':
      return firstOfGroups(plan);
    case 'sort':
      return (input) => ({
        kind: 'sort',
        input,
        types: typesOf(child),
        order: bindValues(plan.order, child),
      });
    case 'limit': {
      const { limit, offset } = plan;
      return (input) => ({
        kind: 'limit',
        limit,
        offset,
        input: input.kind === 'sort' ? { ...input, limit: limit + offset } : input,
      });
    }
    case 'collectLimit':
      return (input) => firstRows(plan, input);
    case 'write':
      return (input, taskIndex) => ({
        kind: 'write',
        input: { kind: 'count', input, nodeId: plan.id },
        target: plan.target,
        taskIndex,
      });
    case 'shuffle':
    case 'broadcast':
      throw new Error('An exchange must become a stage before anything above it runs');
  }
}

function firstRows(plan: Physical<'collectLimit'>, input: Operator): Operator {
  const limit = plan.limit + plan.offset;
  if (plan.order.length === 0) return { kind: 'limit', input, limit };
  return {
    kind: 'sort',
    input,
    limit,
    types: typesOf(childOf(plan)),
    order: bindValues(plan.order, childOf(plan)),
  };
}

/** Merging leaves the columns where the partial aggregate put them, so both steps bind to its output. */
function finalAggregate(plan: Physical<'finalAggregate'>): Step {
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
  return (input) => ({
    kind: 'project',
    values,
    input: { kind: 'aggregate', input, keys, folds, partial: false },
  });
}

function firstOfGroups(plan: Physical<'groupLimit'>): Step {
  const { rank, limit, output } = plan;
  const ranked = windowed(plan, [rank]);
  const condition = bind(call('<=', BOOLEAN, rank.attribute, literal(limit, INT)), [
    ...output,
    rank.attribute,
  ]);
  const values = bindAll(output, plan);
  return (input, taskIndex) => ({
    kind: 'project',
    values,
    input: { kind: 'filter', condition, input: ranked(input, taskIndex) },
  });
}

function windowed(plan: Physical<'window' | 'groupLimit'>, columns: readonly WindowColumn[]): Step {
  const child = childOf(plan);
  const bound = (end: Bound): Bound =>
    typeof end === 'object' && 'key' in end ? { key: bind(end.key, child.output) } : end;
  const functions = columns.map(({ call, frame }) => ({
    call: { ...call, args: bindAll(call.args, child) },
    frame: { ...frame, start: bound(frame.start), end: bound(frame.end) },
  }));
  const [partitionBy, order] = [bindAll(plan.partitionBy, child), bindValues(plan.order, child)];
  return (input) => ({ kind: 'window', input, types: typesOf(child), partitionBy, order, functions });
}
