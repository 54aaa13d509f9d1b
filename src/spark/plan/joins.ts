/** What Spark's join types and strategies allow. The bundled engine plans by the same functions. */
import type { Expression } from './expressions.js';

export type Side = 'left' | 'right';
export const SIDES: readonly Side[] = ['left', 'right'];

export const EQUI_JOIN_STRATEGIES = ['BroadcastHashJoin', 'SortMergeJoin', 'ShuffledHashJoin'] as const;

export interface EquiJoin {
  readonly strategy: (typeof EQUI_JOIN_STRATEGIES)[number];
  /** Spark's name: `Inner`, `LeftOuter`, `LeftSemi`... */
  readonly type: string;
  readonly leftKeys: readonly Expression[];
  readonly rightKeys: readonly Expression[];
  readonly buildSide: Side | null;
  /** AQE split at least one of its partitions. */
  readonly split: boolean;
}

/** Whether a row of this side can reach the result without a match. */
export function keepsUnmatched(joinType: string, side: Side): boolean {
  if (joinType === 'FullOuter') return true;
  return side === 'left'
    ? /^(LeftOuter|LeftAnti|LeftSingle|ExistenceJoin)$/.test(joinType)
    : joinType === 'RightOuter';
}

/** Names one join through all versions of a plan. Re-planning may move the join and reorder its keys. */
export function joinIdentity({ type, leftKeys, rightKeys }: EquiJoin): string {
  return [type, leftKeys.toSorted().join(), rightKeys.toSorted().join()].join('|');
}

export function keysOn(join: EquiJoin, side: Side): readonly Expression[] {
  return side === 'left' ? join.leftKeys : join.rightKeys;
}

export function childOn<Child>(join: { readonly children: readonly Child[] }, side: Side): Child | undefined {
  return join.children[SIDES.indexOf(side)];
}

export function otherSide(side: Side): Side {
  return side === 'left' ? 'right' : 'left';
}

/** A side can be copied to many tasks only if the join never has to emit its unmatched rows. */
export function canBroadcast(joinType: string, side: Side): boolean {
  if (joinType === 'Inner' || joinType === 'Cross') return true;
  if (joinType === 'FullOuter') return false;
  return side === (joinType === 'RightOuter' ? 'left' : 'right');
}

/** Splitting one side copies the other to each piece. */
export function canSplit(joinType: string, side: Side): boolean {
  return joinType !== 'ExistenceJoin' && canBroadcast(joinType, otherSide(side));
}
