import { keepsUnmatched, otherSide, type Side } from '../../spark/plan/joins.js';
import type { JoinType } from '../sql/ast.js';

export const isInnerJoin = (type: JoinType): boolean => type === 'Inner' || type === 'Cross';

/** These only ask whether a match exists, and give none of the right side's columns. */
export const isExistenceJoin = (type: JoinType): boolean =>
  type === 'LeftSemi' || type === 'LeftAnti' || type === 'ExistenceJoin';

/** Whether this side's columns are NULL in the other side's unmatched rows. */
export const isPadded = (type: JoinType, side: Side): boolean =>
  !isExistenceJoin(type) && keepsUnmatched(type, otherSide(side));
