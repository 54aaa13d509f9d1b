import { expect, test } from 'vitest';
import { editing, scaledBy, withLongerQueries, withVersion } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const demotionsIn = (name: string, options?) => findingsOf('broadcast-demotion', name, options);

test('a side that would fit is given a run-time threshold above its uncompressed size', async () => {
  expect(await demotionsIn('broadcast-demoted-size')).toMatchObject([
    {
      cause: 'size',
      severity: 'warning',
      place: { node: 'SortMergeJoin', keys: ['k'] },
      cost: null,
      evidence: { buildBytes: { value: 4_800_000 } },
      remedy: { settings: { 'spark.sql.adaptive.autoBroadcastJoinThreshold': '8m' } },
    },
  ]);
});

test('Spark 3.1 has no run-time threshold, and is given the ordinary one', async () => {
  const [{ remedy }] = await demotionsIn('broadcast-demoted-size', { changes: [withVersion('3.1.3')] });
  expect(remedy.settings).toEqual({ 'spark.sql.autoBroadcastJoinThreshold': '8m' });
});

test('a side too large to broadcast is never told to, and raises no alert', async () => {
  const [{ severity, remedy }] = await demotionsIn('broadcast-demoted-size', { changes: [scaledBy(1000)] });
  expect([severity, remedy.settings, remedy.text]).toEqual([
    'info',
    {},
    expect.stringContaining('Do not force the broadcast'),
  ]);
});

test.each([
  ['4.1', { value: 0.095, basis: 'measured' }],
  ['3.5', { value: 0.1, basis: 'estimated' }],
])('on Spark %s, the share of partitions with rows is %j', async (spark, nonEmptyShare) => {
  expect(await demotionsIn('broadcast-empty-partitions', { spark })).toMatchObject([
    {
      cause: 'empty-partitions',
      evidence: { nonEmptyShare },
      remedy: { settings: { 'spark.sql.adaptive.nonEmptyPartitionRatioForBroadcastJoin': '0' } },
    },
  ]);
});

test('a demotion that took little of its query stays info', async () => {
  expect(
    await demotionsIn('broadcast-empty-partitions', { changes: [withLongerQueries(600_000)] }),
  ).toMatchObject([{ severity: 'info' }]);
});

test('a shuffle join that the SQL text asks for is no demotion', async () => {
  const hinted = editing(
    'queryStart',
    (event) => (event.description = 'SELECT /*+ MERGE(d) */ count(*) FROM f JOIN d'),
  );
  expect(await demotionsIn('broadcast-empty-partitions', { changes: [hinted] })).toEqual([]);
});
