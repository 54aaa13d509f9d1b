import { expect, test } from 'vitest';
import { HybridReader } from '../../src/engine/formats/parquet/read/rle-hybrid.js';

const COUNT = 80;

function packedRun(values: number[], width: number) {
  const bits = values.reduceRight((rest, value) => (rest << BigInt(width)) | BigInt(value), 0n);
  const bytes = Buffer.from(bits.toString(16).padStart((COUNT * width) / 4, '0'), 'hex').reverse();
  return Buffer.concat([Buffer.of(((COUNT / 8) << 1) | 1), bytes]);
}

test.each(Array.from({ length: 31 }, (_, i) => i + 1))(
  'codes of %i bits are unpacked, whole or in parts, and one beyond the dictionary is damage',
  (width) => {
    const limit = 2 ** width;
    const values = Array.from({ length: COUNT }, (_, i) => (i === 5 ? limit - 1 : (i * 2654435761) % limit));
    const reader = (size = limit) => new HybridReader(packedRun(values, width), width, size);
    expect([...reader().read(COUNT)]).toEqual(values);
    const inParts = reader();
    expect([...inParts.read(11), ...inParts.read(COUNT - 11)]).toEqual(values);
    expect(() => reader(limit - 1).read(COUNT)).toThrow('damaged');
  },
);
