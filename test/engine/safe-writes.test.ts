import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { duck, folderOf } from './formats/files.js';
import { RecordedSession } from './recorded-session.js';

function open(settings = {}) {
  const warehouse = scratchFolder();
  const session = new RecordedSession({
    'spark.sql.warehouse.dir': warehouse,
    'spark.default.parallelism': '1',
    ...settings,
  });
  return { session, warehouse, rows: async (sql) => (await session.last(sql)).rows() };
}

test.each([
  ['static', "PARTITION (month = 1, city = 'San Jose') SELECT 9", [2, 3, 9]],
  ['static', "PARTITION (month = 1, city) SELECT 9, 'San Jose'", [3, 9]],
  ['dynamic', "SELECT 9, 1, 'San Jose'", [2, 3, 9]],
])('a %s overwrite with %s replaces a partition that another writer spelled', async (mode, rest, kept) => {
  const { rows } = open({ 'spark.sql.sources.partitionOverwriteMode': mode });
  const file = 'part-00000-0b0e7f4e-52a1-4c57-9d0c-6f1f3f1c2a77.c000.csv';
  const folder = folderOf({
    [`month=01/city=San%20Jose/${file}`]: '1',
    [`month=1/CITY=San Jose/${file}`]: '1',
    [`month=01/city=Oslo/${file}`]: '2',
    'month=02/city=San%20Jose/a.csv': '3',
  });
  const values = await rows(`
    CREATE TABLE t (v INT, month INT, city STRING) USING csv PARTITIONED BY (month, city) LOCATION '${folder}';
    INSERT OVERWRITE t ${rest};
    SELECT v FROM t ORDER BY v`);
  expect(values.flat()).toEqual(kept);
});

test('a table over a pattern takes no rows, which would hide its files', async () => {
  const [{ session }, folder] = [open(), folderOf({ 'a.csv': '1' })];
  await expect(
    session.last(`CREATE TABLE t (v INT) USING csv LOCATION '${folder}/*.csv'; INSERT INTO t SELECT 2`),
  ).rejects.toThrow('it is a pattern');
  expect(readdirSync(folder)).toEqual(['a.csv']);
});

test('of two statements that create one table at once, the later fails', async () => {
  const { session, rows } = open();
  const outcomes = await Promise.allSettled(
    [1, 2].map((n) => session.sql(`CREATE TABLE t AS SELECT ${n} AS a`)),
  );
  expect(outcomes).toMatchObject([
    { status: 'fulfilled' },
    { reason: { message: expect.stringContaining('PATH_ALREADY_EXISTS') } },
  ]);
  expect(await rows('SELECT * FROM t')).toEqual([[1]]);
});

test('a stop that is already due comes before a DROP', async () => {
  const { session, warehouse } = open();
  await session.last('CREATE TABLE t AS SELECT 1 AS a');
  setImmediate(() => void session.stop());
  await expect(session.last('DROP TABLE t')).rejects.toThrow('stopped');
  expect(existsSync(join(warehouse, 't'))).toBe(true);
});

test('a column of nothing but NULL is read back', async () => {
  const { rows } = open();
  expect(await rows('CREATE TABLE t AS SELECT NULL AS a, array() AS b; SELECT * FROM t')).toEqual([
    [null, []],
  ]);
});

test('row groups shrink with the memory limit', async () => {
  const { session, warehouse } = open({ 'spark.shufflewatch.memoryLimit': '16m' });
  await session.last("CREATE TABLE t AS SELECT repeat('x', 500) AS s FROM range(20000)");
  const [[groups]] = await duck(
    `SELECT num_row_groups FROM parquet_file_metadata('${warehouse}/t/*.parquet')`,
  );
  expect(Number(groups)).toBeGreaterThan(1);
});

test.each([
  ['CREATE TABLE _Tables AS SELECT 1 AS a', "the warehouse's own folder"],
  ["CREATE TEMP VIEW v (a INT) USING csv OPTIONS (path 'no-such.csv')", 'PATH_NOT_FOUND'],
  ["INSERT OVERWRITE DIRECTORY '~/out' USING csv SELECT 1", 'Only a shell expands the ~'],
  ['SET my.key=1\nSELECT 1', "expected a semicolon but found 'SELECT' (line 2"],
  ["SET day=1; SELECT '${day}'", 'does not support variables'],
  ['SELECT ${day}', 'does not support variables'],
  ['CREATE TABLE t (a CHAR(3))', 'does not support CHAR columns'],
  ['CREATE TABLE t (a ARRAY<CHAR(3)>)', 'does not support CHAR columns'],
  ['DESCRIBE TABLE EXTENDED t', 'does not support DESCRIBE EXTENDED'],
])('%j is refused', async (sql, message) => {
  await expect(open().session.last(sql)).rejects.toThrow(message);
});
