import { listAfter, splitArguments } from './text.js';

export type Side = 'left' | 'right';
export const SIDES: readonly Side[] = ['left', 'right'];

export const EQUI_JOIN_STRATEGIES = ['BroadcastHashJoin', 'SortMergeJoin', 'ShuffledHashJoin'] as const;

export interface EquiJoin {
  readonly strategy: (typeof EQUI_JOIN_STRATEGIES)[number];
  /** Spark's name: `Inner`, `LeftOuter`, `LeftSemi`... */
  readonly type: string;
  readonly leftKeys: readonly string[];
  readonly rightKeys: readonly string[];
  readonly buildSide: Side | null;
  /** AQE split at least one of its partitions. */
  readonly split: boolean;
}

/** Reads a line such as `BroadcastHashJoin [k#8L], [k#10L], Inner, BuildRight, false`. */
export function joinOf(node: { readonly name: string; readonly text: string }): EquiJoin | undefined {
  const strategy = EQUI_JOIN_STRATEGIES.find((name) => node.name.startsWith(name));
  if (!strategy) return undefined;
  const [left = '', right = '', type = '', build] = splitArguments(node.text.slice(node.text.indexOf('[')));
  return {
    strategy,
    type: type.replace(/\(.*/, ''),
    leftKeys: listAfter(left, '['),
    rightKeys: listAfter(right, '['),
    buildSide: build === 'BuildLeft' ? 'left' : build === 'BuildRight' ? 'right' : null,
    split: node.text.includes('(skew=true)'),
  };
}

/** Whether rows must also meet a condition other than the equality of their keys. */
export function hasCondition({ text }: { readonly text: string }): boolean {
  return splitArguments(text.slice(text.indexOf('[')))
    .slice(3)
    .some((argument) => !/^(BuildLeft|BuildRight|true|false)$/.test(argument));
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

export function keysOn(join: EquiJoin, side: Side): readonly string[] {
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
