import { expect, test } from 'vitest';
import { Session } from '../../src/engine/index.js';
import { SqlError } from '../../src/spark/sql/sql-error.js';
import { RecordedSession } from './recorded-session.js';

test.each([
  ['SELECT 1 +\n  FROM t', 'expected an expression', 2, 3],
  ["SELECT 'open", 'never closed', 1, 8],
  ['SELECT 1 /* open', 'never closed', 1, 10],
  ['SELECT 1;\nSELECT nope FROM range(1)', 'no column nope; the columns are id', 2, 8],
  ['SELECT * FROM nowhere', 'no table or view nowhere', 1, 15],
  ['SELECT size(1)', 'Cannot apply size to (int)', 1, 8],
  ['SELECT constructor(1)', 'does not support the function constructor', 1, 8],
  [
    'SELECT id FROM range(1) WHERE rank() OVER (ORDER BY id) = 1',
    'window function is not allowed in WHERE',
    1,
    31,
  ],
  ['SELECT sum(id) OVER w FROM range(1) WINDOW w AS v, v AS w', 'must define w', 1, 8],
  [
    'SELECT explode(array(id)), rank() OVER (ORDER BY id) FROM range(1)',
    'a generator and a window function',
    1,
    8,
  ],
  ['SELECT * FROM range(1) LATERAL VIEW variant_explode(1) t', 'the generator variant_explode', 1, 37],
  ['WITH RECURSIVE t AS (SELECT 1) TABLE t', 'does not support WITH RECURSIVE', 1, 1],
  ['SELECT * FROM range(9) TABLESAMPLE (1 ROWS)', 'does not support TABLESAMPLE', 1, 24],
  ['SELECT * FROM range(9) UNPIVOT (v FOR k IN (id))', 'does not support UNPIVOT', 1, 24],
  ['FROM range(1) SELECT id', 'a query that starts with FROM', 1, 1],
  ['SELECT * FROM range(1) |> WHERE id = 1', 'the pipe operator', 1, 24],
  ['SELECT count(*) FROM range(2) GROUP BY map(id, 1, 2, 3)', 'a map in GROUP BY', 1, 1],
  ['SELECT * FROM sales.orders', 'no table or view sales.orders', 1, 15],
  ['WITH t AS (SELECT 1) SELECT * FROM default.t', 'no table or view default.t', 1, 36],
  [
    'SELECT * EXCEPT (s.id) FROM (SELECT struct(id) AS s FROM range(1))',
    'a member of a struct in * EXCEPT',
    1,
    18,
  ],
  ['SELECT (SELECT nope FROM VALUES 1 AS t(x)) FROM range(1)', 'no column nope; the columns are t.x', 1, 16],
  [
    'SELECT (SELECT count(*) FROM range(1) a FULL JOIN range(1) b ON a.id = o.id) FROM range(1) o',
    'outer query in or below a full join',
    1,
    8,
  ],
  ['SELECT 1 FROM range(1) a LEFT JOIN range(1) b ON a.id + b.id IN (SELECT 1)', 'reads both sides', 1, 62],
  [
    'SELECT (WITH m AS (SELECT o.id) SELECT (SELECT id FROM m)) FROM range(1) o',
    'correlated to a query further out',
    1,
    40,
  ],
  [
    'SELECT 1 FROM (SELECT 1 a) LEFT JOIN range(1) ON (a IN (SELECT int(NULL))) IS NULL',
    'the value of a constant IN a subquery',
    1,
    53,
  ],
  ['SET spark.sql.legacy.statisticalAggregate=TRUE', 'does not support spark.sql.legacy.statistical', 1, 1],
  ['SET spark.sql.jsonGenerator.ignoreNullFields=false', 'does not support spark.sql.jsonGenerator', 1, 1],
  ['SET spark.sql.parquet.datetimeRebaseModeInRead=LEGACY', 'does not support spark.sql.parquet.date', 1, 1],
  ['\nSET spark.sql.shuffle.partitions=many', "must be a positive integer, not 'many'", 2, 1],
  ['SET spark.sql.ansi.enabled=false', 'does not support spark.sql.ansi.enabled=false', 1, 1],
  ['CREATE TEMP VIEW v AS SELECT 1; CREATE TEMP VIEW V AS SELECT 2', 'already exists', 1, 33],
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
  ['subquery expressions', `SELECT ${'(SELECT '.repeat(50_000)}1`, /levels deep/],
  ['set operations', `SELECT 1${' EXCEPT SELECT 1'.repeat(50_000)}`, /levels deep/],
  ['generators', `SELECT 1${', explode(array(1))'.repeat(3000)}`, /more than 500/],
  [
    'steps',
    chain(20, (previous) => `SELECT id${', explode(array(1))'.repeat(100)} FROM ${previous}`),
    /steps deep/,
  ],
  ['grouping sets', `SELECT 1 FROM range(1) GROUP BY CUBE (id${', id'.repeat(40)})`, /grouping sets/],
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
  const literal = text.replace('{', '\\{');
  const result = await new RecordedSession().last(
    `SELECT transform(array(id), \`x) => 1; (\` -> concat('${literal}', \`x) => 1; (\`)) FROM range(1)`,
  );
  expect(result.rows()).toEqual([[[`${text}0`]]]);
});
