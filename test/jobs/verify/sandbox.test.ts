import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../../../src/jobs/verify/run/sandbox.js';
import { scratchFolder } from '../../support/scratch.js';

const rewrite = (sql: string, { tables = {}, pinned = {} } = {}) =>
  sandbox({ name: 'job', sql, tables }, '/s', pinned);
const diverted = (folder: string) => `INSERT OVERWRITE DIRECTORY '/s/${folder}' USING parquet`;

test.each([
  ['INSERT INTO sales.daily SELECT 1', `${diverted('0/sales.daily')} SELECT 1`],
  ["insert overwrite table t partition (d = 'x') (a) (select 1)", `${diverted('0/t')} (select 1)`],
  [
    'WITH c AS (SELECT 1) INSERT INTO t SELECT * FROM c',
    `WITH c AS (SELECT 1) ${diverted('0/t')} SELECT * FROM c`,
  ],
  ["INSERT OVERWRITE LOCAL DIRECTORY 's3a://b/out/' USING csv VALUES (1)", `${diverted('0/out')} VALUES (1)`],
  [
    "INSERT OVERWRITE DIRECTORY USING csv OPTIONS (path '/data/out') SELECT 1",
    `${diverted('0/out')} SELECT 1`,
  ],
  ["CREATE OR REPLACE TABLE t USING delta LOCATION '/data/t' AS SELECT 1", `${diverted('0/t')} SELECT 1`],
  ['INSERT INTO `../../etc` SELECT 1', `${diverted('0/etc')} SELECT 1`],
])('%s writes to scratch instead', (sql, expected) => {
  expect(rewrite(sql).sql).toBe(expected);
});

test.each([
  'DROP TABLE IF EXISTS sales.daily',
  'DROP VIEW v',
  'ANALYZE TABLE t COMPUTE STATISTICS',
  'CREATE VIEW v AS SELECT 1',
  'CREATE TABLE t (a INT) USING parquet',
  'EXPLAIN INSERT INTO t SELECT 1',
])('%s is left out', (sql) => {
  expect(rewrite(sql).sql).toBe('');
});

test.each([
  'DELETE FROM t',
  'UPDATE t SET a = 1',
  'MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN DELETE',
  'WITH c AS (SELECT 1) DELETE FROM t',
  'FROM t INSERT INTO a SELECT 1 INSERT INTO b SELECT 2',
  'FROM t INSERT INTO a SELECT 1',
  'TRUNCATE TABLE t',
  'ALTER TABLE t DROP PARTITION (d = 1)',
  'DROP DATABASE sales CASCADE',
  "EXECUTE IMMEDIATE 'DROP TABLE t'",
  "CALL system.rewrite_data_files('t')",
  "LOAD DATA INPATH '/x' INTO TABLE t",
  'INSERT INTO t SELECT 1;\nSELECT * FROM t',
  'CREATE VIEW sales.v AS SELECT 1; SELECT * FROM sales.v',
  'CREATE TABLE t (a INT) USING parquet ${place}; SELECT * FROM t',
  "CREATE TABLE t USING parquet OPTIONS (path '/a') LOCATION '/b' AS SELECT 1; SELECT * FROM t",
  "CREATE TABLE t (a INT) USING parquet OPTIONS (path = concat('/', 'a')); SELECT * FROM t",
  "INSERT OVERWRITE DIRECTORY '/out' USING parquet SELECT 1; SELECT * FROM parquet.`/out`",
  "INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT 1; SELECT * FROM parquet.`./out/`",
  "INSERT OVERWRITE DIRECTORY '/out/a' USING parquet SELECT 1; SELECT * FROM parquet.`file:/out`",
  'INSERT INTO parquet.`/out` SELECT 1; SELECT * FROM parquet.`/out`',
  'CREATE TEMP VIEW a AS TABLE t; CREATE TEMP VIEW b AS TABLE a; INSERT INTO t SELECT 1; SELECT * FROM b',
  "CREATE TEMP VIEW a USING csv OPTIONS (path '/out'); INSERT OVERWRITE DIRECTORY '/out' USING csv SELECT 1; TABLE a",
  'DROP TABLE t; SELECT * FROM t',
])('%s is refused', (sql) => {
  expect(() => rewrite(`SELECT 1;\n${sql}`)).toThrow(/^verify does not run ".*" at line 2: /);
});

test.each([
  'DROP TABLE IF EXISTS t; CREATE TABLE t AS WITH t AS (SELECT 1) SELECT * FROM t',
  'CREATE TEMP VIEW v AS SELECT id, t FROM u; INSERT INTO t SELECT * FROM v; SELECT * FROM v',
])('%s reads nothing that it has changed', (sql) => {
  expect(rewrite(sql).sql).toContain(diverted('0/t'));
});

test('words in strings and comments change nothing', () => {
  const sql = "SELECT 'INSERT INTO t; DROP TABLE t' /* DELETE FROM t; */";
  expect(rewrite(sql).sql).toBe(sql);
});

test('a job that reads its own table gets a catalog in scratch, and the table is compared', () => {
  const sql =
    'DROP TABLE IF EXISTS t; CREATE TABLE t USING parquet AS SELECT 1; INSERT INTO t SELECT 2; SELECT * FROM t';
  const boxed = rewrite(sql);
  expect(boxed.sql).toBe(sql.slice(sql.indexOf(';')));
  expect(boxed.settings).toMatchObject({
    'spark.sql.warehouse.dir': '/s/warehouse',
    'spark.sql.catalogImplementation': 'in-memory',
  });
  expect([...boxed.outputs.values()]).toMatchObject([{ name: 't' }]);
});

test("a table or view that only names the user's files is never written through", () => {
  const declared = "CREATE TABLE t USING parquet LOCATION '/data/t'; SELECT * FROM t; INSERT INTO t SELECT 1";
  expect(rewrite(declared).sql).toContain(`${diverted('0/t')} SELECT 1`);

  const made = 'CREATE TABLE t USING parquet AS SELECT 1; SELECT * FROM t;';
  const view = "CREATE TEMP VIEW t USING parquet OPTIONS (path '/data/t');";
  expect(rewrite(`${made} ${view} INSERT OVERWRITE t SELECT 2`).sql).toContain(`${diverted('0/t')} SELECT 2`);
  expect(rewrite(`${made} INSERT INTO t SELECT 2`, { tables: { T: '/data/t' } }).sql).toContain(
    diverted('0/t'),
  );
});

test("a DROP reaches a temporary view only while there is one, and never the user's table of that name", () => {
  const view = 'CREATE TEMP VIEW t AS SELECT 1';
  expect(rewrite(`DROP TABLE t;${view};DROP VIEW t;DROP TABLE t`).sql).toBe(`;${view};DROP VIEW t;`);
});

test.each([
  "CREATE TABLE t USING parquet LOCATION '/data/t'; CREATE TABLE IF NOT EXISTS t (a INT) USING parquet",
  "CREATE TABLE t (values INT) USING parquet LOCATION '/data/t'",
  "CREATE TABLE t (a INT, from INT) USING parquet PARTITIONED BY (from) LOCATION '/data/t'",
  "CREATE TABLE t USING parquet OPTIONS (table 'x', path '/data/t')",
  "CREATE TEMP VIEW t USING parquet OPTIONS (path '/data/t'); DROP TABLE IF EXISTS default.t; CREATE TABLE t (a INT)",
  'CREATE TABLE t (a INT); CACHE TABLE t AS TABLE parquet.`/data/t`',
])('after %s, an INSERT goes to scratch', (setUp) => {
  expect(rewrite(`${setUp}; SELECT * FROM t; INSERT OVERWRITE t SELECT 9`).sql).toContain(
    `${diverted('0/t')} SELECT 9`,
  );
});

test('a table made from a query is moved to scratch, even without AS', () => {
  expect(
    rewrite("CREATE TABLE t USING parquet LOCATION '/data/t' (SELECT 1); SELECT * FROM t").sql,
  ).toContain("LOCATION '/s/0/t' (SELECT 1)");
});

test.each([
  ['DROP TABLE IF EXISTS default.t', ''],
  ['DROP VIEW spark_catalog.default.t', ''],
  ['ANALYZE TABLE default.t COMPUTE STATISTICS', ''],
  ['DROP TABLE T PURGE', 'DROP TABLE `t` PURGE'],
])("%s does not reach the user's table behind a view of its name", (sql, expected) => {
  expect(rewrite(sql, { tables: { t: '/data/t' } }).sql).toBe(expected);
});

test('a view that the job reads becomes a temporary one, whatever its clauses', () => {
  const create = 'CREATE VIEW IF NOT EXISTS v AS SELECT';
  expect(rewrite(`${create} 1;${create} 2;TABLE v`).sql).toBe(
    'CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 1;;TABLE v',
  );
});

test.each([
  ['INSERT OVERWRITE t', 't'],
  ['INSERT INTO t', 't (appended)'],
  ["INSERT OVERWRITE t PARTITION (D = 'X') (b, a)", 't partition (d=X) (b, a)'],
])('%s is named by where it puts its rows', (head, name) => {
  expect([...rewrite(`${head} SELECT 1, 2`).outputs.values()]).toMatchObject([{ name }]);
});

test("the remedy's settings win over the job's own, and every statement stays on its line", () => {
  const sql = 'SET spark.a=1;\nSET spark.b=1;\nINSERT INTO\n  t\nSELECT nope';
  expect(rewrite(sql, { pinned: { 'spark.a': '2' } }).sql).toBe(
    `;\nSET spark.b=1;\n${diverted('0/t')} \n\nSELECT nope`,
  );
});

test('a job that reads its own output through a link is refused', () => {
  const folder = scratchFolder();
  symlinkSync('2026', `${folder}/current`);
  const write = `INSERT OVERWRITE DIRECTORY '${folder}/2026' USING csv SELECT 1;`;
  expect(() => rewrite(`${write} SELECT * FROM csv.\`${folder}/current/*.csv\``)).toThrow(/reads later/);
  expect(() => rewrite(`${write} SELECT * FROM t`, { tables: { t: `${folder}/current` } })).toThrow(
    /reads later/,
  );
});

test.each([
  'CREATE TEMP VIEW v AS SELECT * FROM t; INSERT INTO t SELECT 1; SELECT * FROM a, v',
  'CREATE TEMP VIEW v AS SELECT * FROM (SELECT 1, 2) a, t; INSERT INTO t SELECT 1; SELECT * FROM v',
  'INSERT INTO t SELECT 1; SELECT * FROM a, parquet.`spark-warehouse/t/day=1`',
  'CREATE TEMP VIEW v USING orc OPTIONS (path "s3://lake/shop.db/t"); INSERT INTO shop.t SELECT 1; SELECT * FROM v',
  "INSERT OVERWRITE DIRECTORY 'spark-warehouse/t' USING parquet SELECT 1; SELECT * FROM t",
])('a job that reads its own output is refused: %s', (sql) => {
  expect(() => rewrite(sql)).toThrow(/reads later/);
});

test.each([
  'CREATE TEMP VIEW v AS SELECT * FROM t; INSERT INTO t SELECT 1; SELECT a, v FROM x GROUP BY a, v',
  'INSERT INTO t SELECT 1; SELECT * FROM parquet.`raw/t`',
])('a column or folder that only shares a name with the output is no read of it: %s', (sql) => {
  expect(rewrite(sql).outputs.size).toBe(1);
});

/** Each query follows the write, both directly and through a view that was declared before the write. */
const readsOf = (write: string, query: string) => [
  `${write} SELECT 1; ${query}`,
  `CREATE TEMP VIEW v AS ${query}; ${write} SELECT 1; SELECT * FROM v`,
];

test.each(
  [
    ['INSERT INTO t', 'WITH t AS (SELECT * FROM t) SELECT * FROM t'],
    ['INSERT INTO t', 'SELECT * FROM (WITH t AS (SELECT 1) SELECT * FROM t) a, t'],
    ['INSERT INTO t', 'SELECT * FROM (t JOIN u USING (id))'],
    ['INSERT INTO t', 'SELECT * FROM u JOIN w ON u.limit = w.limit, t'],
    ['INSERT INTO t', 'SELECT * FROM VALUES (1) a(x), t'],
    ['INSERT INTO t', "SELECT * FROM IDENTIFIER('default.t')"],
    ['INSERT INTO t', 'SELECT * FROM IDENTIFIER(name)'],
    ['INSERT INTO shop.t', 'SELECT * FROM ${db}.t'],
    ['INSERT INTO shop_prod.t', 'SELECT * FROM u, ${catalog}.shop_${env}.`T`'],
    ['INSERT INTO shop.t', 'SELECT * FROM spark_catalog.shop.t'],
    ['USE shop; INSERT INTO shop.t', 'SELECT * FROM t'],
    ['USE shop; INSERT INTO t', 'SELECT * FROM shop.t'],
    ["INSERT OVERWRITE DIRECTORY '/lake/shop.db/t' USING parquet", 'SELECT * FROM shop.t'],
    ["INSERT OVERWRITE DIRECTORY 'out' USING parquet", 'SELECT * FROM parquet.out'],
    ["INSERT OVERWRITE DIRECTORY '/out' USING parquet", "SELECT * FROM read_files('/out/day=1')"],
  ].flatMap(([write, query]) => readsOf(write, query)),
)('a read of the output is recognized however it is spelled: %s', (sql) => {
  expect(() => rewrite(sql)).toThrow(/reads later/);
});

test.each(
  [
    ['INSERT INTO t', "SELECT id, t, u.t FROM u WHERE kind = 't'"],
    ['INSERT INTO t', 'WITH a AS (SELECT 1), t AS (SELECT 2) SELECT * FROM (SELECT * FROM t)'],
    ['INSERT INTO mart.t', 'SELECT * FROM raw.t'],
    ['INSERT INTO mart.t', 'SELECT * FROM t'],
    ['INSERT INTO mart.t', 'SELECT * FROM ${db}.u'],
  ].flatMap(([write, query]) => readsOf(write, query)),
)("a column, a CTE or another database's table with the output's name is no read of it: %s", (sql) => {
  expect(rewrite(sql).outputs.size).toBe(1);
});

test('a table may be dropped and created again at its location', () => {
  const sql = "DROP TABLE t; CREATE TABLE t USING parquet LOCATION '/warehouse/t' AS SELECT 1";
  expect(rewrite(sql).outputs.size).toBe(1);
});

test.each(['DESCRIBE t', 'CACHE TABLE t'])('a table that the job creates exists for %s', (statement) => {
  expect(rewrite(`CREATE TABLE t USING parquet AS SELECT 1; ${statement}`).hasOwnCatalog).toBe(true);
});
