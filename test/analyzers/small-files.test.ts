import { expect, test } from 'vitest';
import { replacingText, scaledBy, withVersion } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const smallFilesWith = (...changes) => findingsOf('small-files', 'small-files', { changes });

test('the writer and the reader each hear of it, by the name of the table', async () => {
  expect(await smallFilesWith()).toMatchObject([
    {
      cause: 'written',
      place: { tables: ['readings'] },
      remedy: { code: expect.stringContaining('/*+ REBALANCE */') },
    },
    { cause: 'read', place: { tables: ['default.readings'] }, evidence: { files: { value: 300 } } },
  ]);
});

test('Spark 3.1 has no rebalance, and is given a count', async () => {
  expect((await smallFilesWith(withVersion('3.1.3')))[0].remedy.code).toContain('/*+ REPARTITION(1) */');
});

test('a partitioned write is rebalanced by its partition columns', async () => {
  const [written] = await smallFilesWith(
    replacingText('readings, false, Parquet', 'readings, false, [v#873L], Parquet'),
  );
  expect(written.remedy.code).toContain('/*+ REBALANCE(v) */');
});

test('as many files of a fair size are no finding', async () => {
  expect((await smallFilesWith(scaledBy(1000))).filter(({ cause }) => cause === 'read')).toEqual([]);
});
