import { expect, test } from 'vitest';
import { Session, SqlError } from '../../src/engine/index.js';
import { RecordedSession } from './recorded-session.js';

test.each([
  ['SELECT 1 +\n  FROM t', 'expected an expression', 2, 3],
  ["SELECT 'open", 'never closed', 1, 8],
  ['SELECT 1 /* open', 'never closed', 1, 10],
  ['SELECT 1;\nSELECT nope FROM range(1)', 'no column nope; the columns are id', 2, 8],
  ['SELECT * FROM nowhere', 'no table or view nowhere', 1, 15],
  ['SELECT size(1)', 'Cannot apply size to (int)', 1, 8],
  ['SELECT constructor(1)', 'does not support the function constructor', 1, 8],
  ['SELECT sum(id) OVER () FROM range(1)', 'window functions', 1, 16],
  ['SELECT 1.5', 'DECIMAL literals such as 1.5', 1, 8],
  ['SELECT CAST(1 AS DATE)', 'the type DATE', 1, 18],
  ["SELECT DATE '2020-01-01'", 'DATE literals', 1, 8],
  ['SELECT 1 IN (SELECT 1)', 'subquery expressions', 1, 14],
  ['SELECT 1 EXCEPT SELECT 1', 'does not support EXCEPT', 1, 10],
  ['SELECT /*+ REBALANCE */ 1', 'the REBALANCE hint', 1, 12],
  [
    'SELECT * FROM range(1) a FULL JOIN range(1) b ON a.id < b.id',
    'full outer join without an equality',
    1,
    26,
  ],
  ['CACHE TABLE t', 'CACHE statements', 1, 1],
  ['\nSET spark.sql.shuffle.partitions=many', "must be a positive integer, not 'many'", 2, 1],
  ['SET spark.sql.ansi.enabled=false', 'does not support spark.sql.ansi.enabled=false', 1, 1],
  ['CREATE TEMP VIEW v AS SELECT 1; CREATE TEMP VIEW V AS SELECT 2', 'already exists', 1, 50],
  [
    'CREATE TEMP VIEW v AS SELECT 1;\nCREATE OR REPLACE TEMP VIEW v AS SELECT * FROM v',
    'refers to itself',
    2,
    48,
  ],
])('%j is refused with its cause and its place', async (script, cause, line, column) => {
  const failure: unknown = await new RecordedSession().last(script).catch((error: unknown) => error);
  expect(failure).toBeInstanceOf(SqlError);
  expect(failure).toMatchObject({ message: expect.stringContaining(cause), position: { line, column } });
  expect(String(failure)).toContain(`line ${line}, column ${column}`);
});

const chain = (length: number, link: (previous: string) => string): string =>
  `WITH t0 AS (SELECT id FROM range(2))${Array.from({ length }, (_, i) => `, t${i + 1} AS (${link(`t${i}`)})`).join('')} SELECT * FROM t${length}`;

test.each([
  ['parentheses', `SELECT ${'('.repeat(50_000)}1`, /levels deep/],
  ['operators', `SELECT 1${' + 1'.repeat(50_000)}`, /levels deep/],
  ['subqueries', `${'SELECT * FROM ('.repeat(50_000)}SELECT 1`, /levels deep/],
  ['joins', `SELECT 1 FROM range(1)${' JOIN range(1)'.repeat(50_000)}`, /levels deep/],
  ['CTEs', chain(1000, (previous) => `SELECT * FROM ${previous}`), /levels deep/],
  [
    'doubling CTEs',
    chain(40, (previous) => `SELECT * FROM ${previous} UNION ALL SELECT * FROM ${previous}`),
    /subqueries/,
  ],
  ['doubling operands', `SELECT ${'('.repeat(40)}true${' BETWEEN false AND true)'.repeat(40)}`, /terms/],
])('%s past the limit are refused instead of exhausting the stack', async (_, sql, message) => {
  await expect(new RecordedSession().sql(sql)).rejects.toThrow(message);
});

test('nesting just within the limit runs', async () => {
  const session = new RecordedSession();
  const deep = chain(190, (previous) => `SELECT id + id - id + 1 AS id FROM ${previous} WHERE id >= 0`);
  expect((await session.last(deep)).rows()).toEqual([[190], [191]]);
  expect((await session.last(`SELECT id${' + 1'.repeat(190)} FROM range(1)`)).rows()).toEqual([[190]]);
});

test('a bad start-up setting is refused before any event', () => {
  const events: unknown[] = [];
  const settings = { 'spark.sql.adaptive.enabled': 'maybe' };
  expect(() => new Session({ appName: 'bad', settings, onEvent: (event) => events.push(event) })).toThrow(
    SqlError,
  );
  expect(events).toEqual([]);
});

test('names and strings that look like code stay data', async () => {
  const text = '"); throw new Error(`${1}`); //';
  const result = await new RecordedSession().last(
    `SELECT transform(array(id), \`x) => 1; (\` -> concat('${text}', \`x) => 1; (\`)) FROM range(1)`,
  );
  expect(result.rows()).toEqual([[[`${text}0`]]]);
});
