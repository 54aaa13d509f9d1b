import { splitByTarget } from '../../../spark/aqe/skew-split.js';
import type { PartitionSpec, StageResult } from '../../physical/plan.js';

export const wholeReducer = (start: number): PartitionSpec => ({ reducers: { start, end: start + 1 } });

/** Cuts a reducer between map tasks, into pieces of about `target` bytes. There may be only one. */
export function splitReducer(
  { blockSizes }: StageResult,
  reducer: number,
  target: number,
  smallPiece?: number,
): PartitionSpec[] {
  const pieces = splitByTarget(
    blockSizes.map((sizes) => sizes[reducer]!),
    target,
    smallPiece,
  );
  return pieces.length > 1
    ? pieces.map((mappers) => ({ ...wholeReducer(reducer), mappers }))
    : [wholeReducer(reducer)];
}
