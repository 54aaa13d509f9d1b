/**
 * Chooses a join hint from how each side's rows are spread over the partitions. It never looks at a side's total
 * size.
 */
import { canBroadcast, keepsUnmatched, otherSide, type Side } from '../../../spark/plan/joins.js';
import { ADVISORY_SIZE, NON_EMPTY_RATIO, SHUFFLED_HASH_THRESHOLD } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import type { SideFacts } from '../../physical/planner/select-join.js';
import type { JoinType } from '../../sql/ast.js';
import { decline, type Declined } from '../shuffle-reads/rule.js';

/** The reducer sizes of each side that is a finished shuffle with nothing above it. */
export type SideSizes = Readonly<Record<Side, readonly number[] | undefined>>;

export function dynamicJoinHint(
  type: JoinType,
  side: Side,
  sizes: SideSizes,
  settings: Settings,
): Pick<SideFacts, 'hint'> | Declined {
  const own = sizes[side];
  if (!own) return decline('the side is not a finished shuffle');

  const demote = canBroadcast(type, side) && skipsMostPartitions(type, side, sizes, settings);
  const limit = settings.get(SHUFFLED_HASH_THRESHOLD);
  const fitsHashTable = settings.get(ADVISORY_SIZE) <= limit && own.every((size) => size <= limit);
  if (demote) return { hint: fitsHashTable ? 'shuffleHash' : 'noBroadcast' };
  if (fitsHashTable) return { hint: 'preferShuffleHash' };
  return decline('enough partitions hold rows, and they are too large for a shuffled hash join');
}

/**
 * A shuffle join skips a partition that is empty on one side, so it beats a broadcast if most partitions are empty.
 * An outer join can skip a partition only if the side whose unmatched rows it keeps is empty.
 */
function skipsMostPartitions(type: JoinType, side: Side, sizes: SideSizes, settings: Settings): boolean {
  const isSparse = (reducers: readonly number[] = []): boolean => {
    const filled = reducers.filter((size) => size > 0).length;
    return filled > 0 && filled / reducers.length < settings.get(NON_EMPTY_RATIO);
  };
  if (!keepsUnmatched(type, otherSide(side))) return isSparse(sizes[side]);
  return !isSparse(sizes[side]) && isSparse(sizes[otherSide(side)]);
}
