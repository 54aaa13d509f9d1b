/** Spark's choice of a join strategy. Planning and re-planning differ only in what they know of each side. */
import { canBroadcast, type Side, SIDES } from '../../spark/plan-joins.js';
import { isExistenceJoin } from '../logical/join-type.js';
import type { JoinHint } from '../logical/plan.js';
import type { JoinType } from '../sql/ast.js';
import type { JoinStrategy } from './plan.js';

export interface SideFacts {
  readonly size: number;
  readonly broadcastThreshold: number;
  readonly hint?: JoinHint | 'noBroadcast' | 'preferShuffleHash';
  /** A broadcast that has started is used, whatever it turns out to weigh. */
  readonly isBroadcastStage: boolean;
}

export interface JoinChoice {
  readonly strategy: JoinStrategy;
  readonly buildSide: Side;
}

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
      (facts, side) => canBroadcast(type, side) && eligible(facts),
    );
  const shuffledHash = (wanted: SideFacts['hint']): JoinChoice | undefined =>
    choose(
      'ShuffledHashJoin',
      ({ hint }, side) => hint === wanted && (side === 'right' || !isExistenceJoin(type)),
    );
  const sortMerge: JoinChoice = {
    strategy: 'SortMergeJoin',
    buildSide: type === 'RightOuter' ? 'left' : 'right',
  };

  const settled =
    broadcast(({ isBroadcastStage }) => isBroadcastStage) ?? broadcast(({ hint }) => hint === 'broadcast');
  if (settled) return settled;
  // The analyzer refuses the one keyless join that can broadcast neither side.
  if (!hasKeys) return broadcast(() => true)!;
  if (SIDES.some((side) => sides[side].hint === 'merge')) return sortMerge;
  return (
    shuffledHash('shuffleHash') ??
    broadcast(({ size, broadcastThreshold, hint }) => size <= broadcastThreshold && hint !== 'noBroadcast') ??
    shuffledHash('preferShuffleHash') ??
    sortMerge
  );
}
