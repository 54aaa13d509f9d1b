import { expect, test } from 'vitest';
import { RecordedSession } from './recorded-session.js';

/** With its wide column, this is coalesced into several partitions, and without it into one. */
const DRAWS = `SET spark.sql.shuffle.partitions=8;
  SET spark.sql.adaptive.advisoryPartitionSizeInBytes=16k;
  SET spark.sql.adaptive.coalescePartitions.minPartitionSize=16k;
  WITH s AS (SELECT id AS k, max(sha2(string(id), 512)) AS wide, rand() AS r FROM range(1000) GROUP BY id)`;

test.each([
  [
    'a union',
    `SELECT count(*), count(DISTINCT k), max(wide) > '' FROM
      (SELECT k, wide FROM s WHERE r < 0.5 UNION ALL SELECT k, '' FROM s WHERE r >= 0.5)`,
    [1000, 1000, true],
  ],
  [
    'a join with a filter on one side',
    "SELECT count(*), max(a.wide) > '' FROM s a JOIN s b ON a.k = b.k AND a.r = b.r WHERE b.k < 300",
    [300, true],
  ],
  ['a subquery', "SELECT count(*), max(wide) > '' FROM s WHERE r = (SELECT max(r) FROM s)", [1, true]],
])('every use of a CTE sees the same random draws, in %s', async (_, query, row) => {
  expect((await new RecordedSession().last(`${DRAWS} ${query}`)).rows()).toEqual([row]);
});

test('only a random CTE with several uses costs a shuffle, and that runs once', async () => {
  const plan = async (column, query) =>
    (
      await new RecordedSession().last(`WITH s AS (SELECT id, ${column} AS r FROM range(9)) ${query}`)
    ).explain();
  const twice = 'SELECT r FROM s UNION ALL SELECT id FROM s WHERE id > 3';
  expect(await plan('rand()', twice)).toContain('ReusedExchange');
  expect(await plan('rand()', 'SELECT r FROM s')).not.toContain('Exchange');
  expect(await plan('id / 2', twice)).not.toContain('Exchange');
});
