import { expect, test } from 'vitest';
import { editing, replacingText, scaledBy, withSettings } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const missedWith = (...changes) => findingsOf('missed-broadcast', 'missed-broadcast', { changes });

test('the threshold is sized from the uncompressed side, and no saving is claimed', async () => {
  expect(await missedWith()).toMatchObject([
    {
      cost: null,
      evidence: { buildBytes: { value: 120_000 * 24 } },
      remedy: { settings: { 'spark.sql.adaptive.autoBroadcastJoinThreshold': '8m' } },
    },
  ]);
});

test.each([
  ['the small side is too large to be safe', scaledBy(1000)],
  ['the join type cannot broadcast the small side', replacingText('], Inner', '], RightOuter')],
  ['a short job switched broadcasts off', withSettings({ 'spark.sql.autoBroadcastJoinThreshold': '-1' })],
  ['AQE was free to broadcast it', withSettings({ 'spark.sql.autoBroadcastJoinThreshold': '10m' })],
  [
    'the SQL asks for a merge join',
    editing('queryStart', (event) => (event.description = 'SELECT /*+ MERGE(d) */ 1')),
  ],
])('it is silent where %s', async (_, change) => {
  expect(await missedWith(change)).toEqual([]);
});

test('a costly join with broadcasts switched off gets a hint, and keeps its setting', async () => {
  const slow = editing('stageCompleted', (event) => (event['Stage Info']['Completion Time'] += 60_000));
  expect(
    await missedWith(slow, withSettings({ 'spark.sql.autoBroadcastJoinThreshold': '-1' })),
  ).toMatchObject([
    { cause: 'broadcast-disabled', remedy: { forms: null, code: expect.stringContaining('BROADCAST(') } },
  ]);
});
