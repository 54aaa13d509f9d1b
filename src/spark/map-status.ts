/** How Spark rounds the sizes of shuffle blocks on their way to the driver. AQE sees only the rounded ones. */
import { ACCURATE_BLOCK_THRESHOLD, HIGHLY_COMPRESSED_ABOVE } from './conf.js';
import type { Settings } from './settings.js';

const LOG_BASE = 1.1;

/** A size travels as one byte, its logarithm rounded up, and so comes back up to 10% high. */
export function roundedBlockSize(bytes: number): number {
  if (bytes === 0) return 0;
  const code = Math.min(255, Math.max(1, Math.ceil(Math.log(bytes) / Math.log(LOG_BASE))));
  return Math.trunc(LOG_BASE ** code);
}

/** The sizes that one map task reports. With very many reducers, all but huge blocks report their average. */
export function reportedBlockSizes(sizes: readonly number[], settings: Settings): number[] {
  if (sizes.length <= settings.get(HIGHLY_COMPRESSED_ABOVE)) return sizes.map(roundedBlockSize);
  const threshold = settings.get(ACCURATE_BLOCK_THRESHOLD);
  const isAveraged = (size: number): boolean => size > 0 && size < threshold;
  const averaged = sizes.filter(isAveraged);
  const average = Math.trunc(averaged.reduce((sum, size) => sum + size, 0) / averaged.length);
  return sizes.map((size) => (isAveraged(size) ? average : roundedBlockSize(size)));
}
