/** What an AQEShuffleRead did to its shuffle's partitions, in the figures that Spark reports. */
import type { Measurement } from '../metrics.js';
import { total } from '../shuffle/map-output.js';
import { type PartitionSpec, type Physical, type StageResult, stagesIn } from './plan.js';

export function readKinds({
  isLocal,
  specs,
}: Physical<'shuffleRead'>): Record<'coalesced' | 'splits', PartitionSpec[]> {
  const byReducer = isLocal ? [] : specs;
  return {
    coalesced: byReducer.filter(({ reducers }) => reducers.end - reducers.start > 1),
    splits: byReducer.filter(({ mappers }) => mappers),
  };
}

function specSize({ reducerSizes, blockSizes }: StageResult, { reducers, mappers }: PartitionSpec): number {
  if (!mappers) return total(reducerSizes.slice(reducers.start, reducers.end));
  return total(blockSizes.slice(mappers.start, mappers.end).map((sizes) => sizes[reducers.start]!));
}

export function readMeasurements(read: Physical<'shuffleRead'>): Measurement[] {
  const result = stagesIn(read)[0]!.result!;
  const { coalesced, splits } = readKinds(read);
  const applying: Measurement[] = [
    ['number of coalesced partitions', coalesced.length],
    ['number of skewed partitions', new Set(splits.map(({ reducers }) => reducers.start)).size],
    ['number of skewed partition splits', splits.length],
  ];
  return [
    ['number of partitions', read.specs.length],
    ['number of empty partitions', result.reducerSizes.filter((size) => size === 0).length],
    ...applying.filter(([, count]) => count > 0),
    ...(read.isLocal
      ? []
      : read.specs.map((spec): Measurement => ['partition data size', specSize(result, spec)])),
  ];
}
