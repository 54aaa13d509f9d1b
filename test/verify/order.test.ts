import { describe, expect, test } from 'vitest';
import { bundledEngine } from '../../src/app/bundled-engine.js';
import { loadConfig } from '../../src/app/config.js';
import { verify } from '../../src/app/verify/verify.js';
import { BROKEN, jobsOf, KEPT } from './order-cases.js';

async function verifyAll(pairs: string[][]) {
  const [sql, rewrite] = jobsOf(pairs);
  return verify(bundledEngine({ 'spark.sql.shuffle.partitions': '2', 'spark.default.parallelism': '1' }), {
    job: { name: 'job', sql },
    rewrite: { file: 'fixed.sql', sql: rewrite },
    repeats: 1,
    config: await loadConfig(undefined),
  });
}

describe.each([
  ['is kept', KEPT, 'equal'],
  ['is lost', BROKEN, 'different'],
])('the order', (verdict, pairs, status) => {
  let verification;
  test.each(pairs.map((pair, i) => [...pair, i]))(`of %s ${verdict} by %s`, async (_before, _after, i) => {
    const { results, effects } = await (verification ??= verifyAll(pairs));
    expect(results[i].status).not.toBe('different');
    expect(effects[i]).toMatchObject({ name: `result ${i + 1}`, status });
  });
});

test('no order is asked where nothing can see it', async () => {
  const { faults, effects } = await verifyAll([
    ['SELECT id FROM r', 'SELECT id FROM r ORDER BY id DESC'],
    ['SELECT count(*) FROM by_hidden', 'SELECT count(*) FROM r'],
    ['SELECT v.id FROM by_hidden v JOIN r USING (id)', 'SELECT id FROM r'],
    ['SELECT id, rank() OVER (ORDER BY id) FROM r', 'SELECT id, id + 1 FROM r'],
  ]);
  expect({ faults, effects }).toEqual({ faults: [], effects: [] });
});

test('at a LIMIT, other rows may be taken only from among those that tie', async () => {
  const top = 'SELECT id, n FROM r ORDER BY n DESC LIMIT 9';
  const { results } = await verifyAll([
    [top, 'SELECT id, n FROM r ORDER BY n DESC, id DESC LIMIT 9'],
    [top, 'SELECT id, n FROM r WHERE id <> 3 ORDER BY n DESC LIMIT 9'],
    [top, 'SELECT if(n = 2, id + 100, id) AS id, n FROM r ORDER BY n DESC LIMIT 9'],
    [top, 'SELECT id, n FROM r ORDER BY n DESC LIMIT 9 OFFSET 1'],
  ]);
  expect(results).toMatchObject([
    { status: 'close', tiesAtLimit: true },
    ...Array(3).fill({ status: 'different' }),
  ]);
});

test('a write keeps its order, whether it goes to a folder or to a table that the job reads', async () => {
  const writes = (order: string) =>
    `INSERT OVERWRITE DIRECTORY '/reports/r' USING csv SELECT id FROM r ORDER BY ${order};
     CREATE TABLE t (id BIGINT); WITH s AS (TABLE r) INSERT INTO t SELECT id FROM s SORT BY ${order}; TABLE t`;
  expect((await verifyAll([[writes('hidden'), writes('-id')]])).faults).toEqual([]);
  expect((await verifyAll([[writes('hidden'), writes('id')]])).faults).toEqual([
    'In the write to /reports/r, the order changes from ORDER BY hidden to ORDER BY id.',
    'In the write to t, the order changes from SORT BY hidden (within each partition) to SORT BY id (within each partition).',
  ]);
});

test('an order that cannot be compared does not pass, and is not held against the rewrite', async () => {
  const query = (key: string) => `SELECT id + 1 AS next FROM r ORDER BY ${key}`;
  expect(await verifyAll([[query('next + hidden'), query('hidden + next')]])).toMatchObject({
    passed: false,
    conclusive: false,
    effects: [{ status: 'unproved' }],
    faults: [expect.stringMatching(/^The order of result 1 could not be compared/)],
  });
});
