import { keepsUnmatched, otherSide, type Side, SIDES } from '../../../spark/plan/joins.js';
import { bind } from '../../expressions/expression.js';
import type { JoinInput, Operator } from '../../operators/operator.js';
import { isBroadcastJoin, type Physical, sideOf } from '../plan.js';
import { bindAll, typesOf } from './bind.js';

const ALGORITHMS = {
  SortMergeJoin: 'merge',
  ShuffledHashJoin: 'hash',
  BroadcastHashJoin: 'hash',
  BroadcastNestedLoopJoin: 'loop',
  CartesianProduct: 'loop',
} as const;

/** `inputs` holds the tasks of the left side and those of the right. */
export function lowerJoin(plan: Physical<'join'>, inputs: readonly Operator[][]): Operator[] {
  const { type, buildSide, strategy, nullAware } = plan;
  const streamSide = otherSide(buildSide);
  const inputOn = (side: Side): ((input: Operator) => JoinInput) => {
    const child = sideOf(plan, side);
    const [types, keys] = [typesOf(child), bindAll(plan.keys[side], child)];
    return (input) => ({ input, types, keys });
  };
  const [asStream, asBuild] = [inputOn(streamSide), inputOn(buildSide)];
  const broadcastId = isBroadcastJoin(plan) ? sideOf(plan, buildSide).id : undefined;
  const condition =
    plan.condition &&
    bind(
      plan.condition,
      plan.children.flatMap(({ output }) => output),
    );
  const algorithm = ALGORITHMS[strategy];

  return pairTasks(plan, inputs[SIDES.indexOf(streamSide)]!, inputs[SIDES.indexOf(buildSide)]!).map(
    ([stream, build]) => ({
      kind: 'join',
      algorithm,
      type,
      buildSide,
      stream: asStream(stream),
      build: asBuild(build),
      condition,
      nullAware,
      broadcastId,
    }),
  );
}

type Pair = readonly [stream: Operator, build: Operator];

function pairTasks(
  plan: Physical<'join'>,
  streams: readonly Operator[],
  builds: readonly Operator[],
): Pair[] {
  if (plan.strategy === 'CartesianProduct')
    return streams.flatMap((stream) => builds.map((build): Pair => [stream, build]));
  if (!isBroadcastJoin(plan)) return streams.map((stream, i) => [stream, builds[i]!]);
  // Only a task that has seen every streamed row knows which broadcast rows matched none.
  if (keepsUnmatched(plan.type, plan.buildSide))
    return [[{ kind: 'concatenate', inputs: streams }, builds[0]!]];
  return streams.map((stream) => [stream, builds[0]!]);
}
