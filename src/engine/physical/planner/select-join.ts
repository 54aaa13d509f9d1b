/** Spark's choice of a join strategy. Planning and re-planning differ only in what they know of each side. */
import { canBroadcast, otherSide, type Side, SIDES } from '../../../spark/plan/joins.js';
import { isExistenceJoin, isInnerJoin } from '../../logical/join-type.js';
import type { JoinHint } from '../../logical/plan.js';
import type { JoinType } from '../../sql/ast.js';
import type { JoinStrategy } from '../plan.js';

export interface SideFacts {
  readonly size: number;
  readonly broadcastThreshold: number;
  readonly hint?: JoinHint | 'noBroadcast' | 'preferShuffleHash';
  /** Small enough to hash a partition at a time, where sorting is not preferred. */
  readonly fitsHashTables: boolean;
  /** A broadcast that has started is used, whatever its size turns out to be. */
  readonly isBroadcastStage: boolean;
}

export interface JoinChoice {
  readonly strategy: JoinStrategy;
  readonly buildSide: Side;
}

/** A hashed side must be this many times smaller than the other. */
const SHUFFLED_HASH_FACTOR = 3;

export function selectJoin(
  type: JoinType,
  hasKeys: boolean,
  sides: Readonly<Record<Side, SideFacts>>,
): JoinChoice {
  /** Builds on the smaller of the eligible sides. A tie goes to the right. */
  const choose = (
    strategy: JoinStrategy,
    eligible: (facts: SideFacts, side: Side) => boolean,
  ): JoinChoice | undefined => {
    const [first, second] = SIDES.filter((side) => eligible(sides[side], side));
    return first && { strategy, buildSide: second && sides.right.size <= sides.left.size ? second : first };
  };
  const broadcast = (eligible: (facts: SideFacts) => boolean): JoinChoice | undefined =>
    choose(
      hasKeys ? 'BroadcastHashJoin' : 'BroadcastNestedLoopJoin',
      (facts, side) => (canBroadcast(type, side) || (type === 'FullOuter' && !hasKeys)) && eligible(facts),
    );
  const buildsRightOnly = isExistenceJoin(type) || type === 'LeftSingle';
  const shuffledHash = (eligible: (facts: SideFacts, side: Side) => boolean): JoinChoice | undefined =>
    choose(
      'ShuffledHashJoin',
      (facts, side) => (side === 'right' || !buildsRightOnly) && eligible(facts, side),
    );
  const isHinted = (wanted: JoinHint): boolean => SIDES.some((side) => sides[side].hint === wanted);
  const isSmall = ({ size, broadcastThreshold, hint }: SideFacts): boolean =>
    size <= broadcastThreshold && hint !== 'noBroadcast';
  const cartesian = isInnerJoin(type) ? choose('CartesianProduct', (_, side) => side === 'right') : undefined;
  const sortMerge: JoinChoice = {
    strategy: 'SortMergeJoin',
    buildSide: type === 'RightOuter' ? 'left' : 'right',
  };

  const settled =
    broadcast(({ isBroadcastStage }) => isBroadcastStage) ?? broadcast(({ hint }) => hint === 'broadcast');
  if (settled) return settled;
  const replicated = isHinted('replicate') ? cartesian : undefined;
  if (!hasKeys) return replicated ?? broadcast(isSmall) ?? cartesian ?? broadcast(() => true)!;
  if (isHinted('merge')) return sortMerge;
  return (
    shuffledHash(({ hint }) => hint === 'shuffleHash') ??
    replicated ??
    broadcast(isSmall) ??
    shuffledHash(
      ({ hint, fitsHashTables, size }, side) =>
        hint === 'preferShuffleHash' ||
        (fitsHashTables && SHUFFLED_HASH_FACTOR * size <= sides[otherSide(side)].size),
    ) ??
    sortMerge
  );
}
