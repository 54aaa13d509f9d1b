import type { JoinType } from '../sql/ast.js';

export type Side = 'left' | 'right';

export const SIDES = ['left', 'right'] as const;

export const otherSide = (side: Side): Side => (side === 'left' ? 'right' : 'left');
export const isInnerJoin = (type: JoinType): boolean => type === 'Inner' || type === 'Cross';

/** These only ask whether a match exists, and give the left side's columns alone. */
export const isExistenceJoin = (type: JoinType): boolean => type === 'LeftSemi' || type === 'LeftAnti';

/** Whether rows of this side appear in the result although nothing matches them. */
export function keepsUnmatched(type: JoinType, side: Side): boolean {
  if (side === 'right') return type === 'RightOuter' || type === 'FullOuter';
  return type === 'LeftOuter' || type === 'FullOuter' || type === 'LeftAnti';
}

/** Whether this side's columns are NULL in the other side's unmatched rows. */
export const isPadded = (type: JoinType, side: Side): boolean =>
  !isExistenceJoin(type) && keepsUnmatched(type, otherSide(side));

/** Every task sees all of a broadcast side, so none can decide a row of it by itself. */
export function canBroadcast(type: JoinType, side: Side): boolean {
  return !keepsUnmatched(type, side) && !(isExistenceJoin(type) && side === 'left');
}
