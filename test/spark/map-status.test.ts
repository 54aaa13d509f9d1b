import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportedBlockSizes, roundedBlockSize } from '../../src/spark/aqe/map-status.js';
import { ACCURATE_BLOCK_THRESHOLD, HIGHLY_COMPRESSED_ABOVE } from '../../src/spark/settings/conf.js';
import { Settings } from '../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../src/spark/settings/version.js';

test('an empty block stays empty, and a block of one byte does not become so', () => {
  expect([0, 1].map(roundedBlockSize)).toEqual([0, 1]);
});

test('a size comes back at most a tenth too high, and never too low', () => {
  const property = fc.property(fc.integer({ min: 1, max: 2 ** 34 }), (bytes) => {
    expect(roundedBlockSize(bytes)).toBeGreaterThanOrEqual(bytes);
    expect(roundedBlockSize(bytes)).toBeLessThanOrEqual(1.1 * bytes);
  });
  fc.assert(property, { seed: 1 });
});

test('past the reducer limit, only huge and empty blocks keep their own size', () => {
  const settings = new Settings(LATEST_SPARK, {
    [HIGHLY_COMPRESSED_ABOVE.key]: '3',
    [ACCURATE_BLOCK_THRESHOLD.key]: '1000',
  });
  expect(reportedBlockSizes([10, 0, 901], settings)).toEqual([10, 0, 955]);
  expect(reportedBlockSizes([10, 0, 901, 1000], settings)).toEqual([455, 0, 455, 1051]);
});
