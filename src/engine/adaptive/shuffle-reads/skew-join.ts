/**
 * Splits the skewed partitions of a shuffled join, and joins each piece to the whole matching partition of the other
 * side.
 *
 * If partition 1 is skewed on the left and is split into L1a and L1b, the tasks become (L0, R0), (L1a, R1), (L1b,
 * R1), (L2, R2). If it is split on both sides, every left piece is joined to every right piece.
 */
import { formatBytes } from '../../../base/format.js';
import { skewLimit, skewTargetSize } from '../../../spark/aqe/skew-split.js';
import type { Decline } from '../../../spark/events/engine-evidence.js';
import { canSplit, SIDES } from '../../../spark/plan/joins.js';
import { FORCE_SKEW_JOIN, SKEW_JOIN_ENABLED } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import {
  above,
  childOf,
  mapChildren,
  nodesOf,
  pairsPartitions,
  type PartitionSpec,
  type Physical,
  type PhysicalPlan,
  type StageResult,
} from '../../physical/plan.js';
import { ensureRequirements, needsNewShuffle } from '../../physical/planner/ensure-requirements.js';
import { shufflePartitions } from '../../settings.js';
import { total } from '../../shuffle/map-output.js';
import { type DeclineLog, shuffleOf, shuffleStageIds } from './rule.js';
import { splitReducer, wholeReducer } from './split-reducer.js';

type Reason = Pick<Decline, 'reason' | 'cause'>;

export const skewedJoinsIn = (plan: PhysicalPlan): PhysicalPlan[] =>
  nodesOf(plan).filter((node) => node.kind === 'join' && node.isSkewed);

export function splitSkewedJoins(plan: PhysicalPlan, settings: Settings, log: DeclineLog): PhysicalPlan {
  const visit = (original: PhysicalPlan): PhysicalPlan => {
    const node = mapChildren(original, visit);
    const outcome = node.kind === 'join' && pairsPartitions(node) ? split(node, settings) : node;
    if (!('reason' in outcome)) return outcome;
    log({ rule: 'skewJoin', stageIds: shuffleStageIds(node), ...outcome });
    return node;
  };
  const rewritten = visit(plan);
  const joins = skewedJoinsIn(rewritten);
  if (joins.length === 0) return plan;
  if (!needsNewShuffle(rewritten)) return rewritten;
  if (settings.get(FORCE_SKEW_JOIN)) return ensureRequirements(rewritten, shufflePartitions(settings));

  const reason = `an operator above relies on the join's partitioning, and ${FORCE_SKEW_JOIN.key} is false`;
  for (const join of joins)
    log({ rule: 'skewJoin', stageIds: shuffleStageIds(join), cause: 'extra-shuffle', reason });
  return plan;
}

function split(join: Physical<'join'>, settings: Settings): PhysicalPlan | Reason {
  const isPending = (node: PhysicalPlan): boolean =>
    node.kind === 'shuffle' || (node.kind === 'stage' && !node.stage.result);
  if (nodesOf(join).some(isPending)) return join;
  if (!settings.get(SKEW_JOIN_ENABLED))
    return { cause: 'skew-join-disabled', reason: `${SKEW_JOIN_ENABLED.key} is false` };

  // An operator between a shuffle and the join, such as an aggregate, needs each key's rows together.
  const inputs = join.children.map((child) =>
    join.strategy === 'SortMergeJoin' && child.kind === 'sort' && !child.logical ? childOf(child) : child,
  );
  const [left, right] = inputs.map((input) =>
    input.kind === 'stage' && shuffleOf(input.stage)?.origin === 'ENSURE_REQUIREMENTS'
      ? input.stage.result
      : undefined,
  );
  if (!left || !right)
    return { reason: 'a side does not come straight from a shuffle that was made for this join' };

  const results = [left, right];
  const skewed = results.map((result) => skewedReducers(result, settings));
  if (skewed.every(({ size }) => size === 0)) return notSkewed(results, settings);
  const splittable = SIDES.map((side, i) => (canSplit(join.type, side) ? skewed[i]! : new Set<number>()));
  if (splittable.every(({ size }) => size === 0))
    return {
      cause: 'join-type',
      reason: `the join's type, ${join.type}, allows no split of its skewed side`,
    };

  const [leftPieces = [], rightPieces = []] = results.map((result, i) =>
    piecesOf(result, splittable[i]!, settings),
  );
  const pairs = leftPieces.flatMap((pieces, reducer) =>
    pieces.flatMap((piece) => rightPieces[reducer]!.map((partner) => [piece, partner])),
  );
  if (pairs.length === leftPieces.length)
    return { cause: 'single-mapper', reason: 'nearly all of each skewed partition comes from one map task' };

  const children = join.children.map((child, i) => {
    const read = above(inputs[i]!, {
      kind: 'shuffleRead',
      isLocal: false,
      specs: pairs.map((pair) => pair[i]!),
    });
    return child === inputs[i] ? read : { ...child, children: [read] };
  });
  return { ...join, isSkewed: true, children };
}

function skewedReducers({ reducerSizes }: StageResult, settings: Settings): Set<number> {
  const limit = skewLimit(settings, reducerSizes);
  return new Set([...reducerSizes.keys()].filter((reducer) => reducerSizes[reducer]! > limit));
}

/** The engine, unlike Spark's driver, can compare what the map statuses say with the true sizes. */
function notSkewed(results: readonly StageResult[], settings: Settings): Reason {
  const isHidden = results.some(({ outputs, reducerSizes }) => {
    const limit = skewLimit(settings, reducerSizes);
    return reducerSizes.some(
      (_, reducer) => total(outputs.map(({ blockSizes }) => blockSizes[reducer]!)) > limit,
    );
  });
  if (isHidden)
    return {
      cause: 'hidden-by-map-status',
      reason: 'the map statuses report average sizes, which hide a skewed partition',
    };
  const limits = results.map(({ reducerSizes }) => formatBytes(skewLimit(settings, reducerSizes)));
  return {
    cause: 'below-threshold',
    reason: `no partition is above the limit, which is ${limits[0]!} on the left and ${limits[1]!} on the right`,
  };
}

function piecesOf(result: StageResult, skewed: ReadonlySet<number>, settings: Settings): PartitionSpec[][] {
  const others = result.reducerSizes.filter((_, reducer) => !skewed.has(reducer));
  const target = skewTargetSize(settings, total(others) / Math.max(others.length, 1));
  return result.reducerSizes.map((_, reducer) =>
    skewed.has(reducer) ? splitReducer(result, reducer, target) : [wholeReducer(reducer)],
  );
}
