import { splitByTarget } from '../../../spark/aqe/skew-split.js';
import type { PartitionSpec, StageResult } from '../../physical/plan.js';

export const wholeReducer = (start: number): PartitionSpec => ({ reducers: { start, end: start + 1 } });

/** Splits a reducer by ranges of map tasks, into pieces of about `target` bytes. The result may be a single piece. */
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
