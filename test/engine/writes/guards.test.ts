import { chmodSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { INT } from '../../../src/engine/data-type.js';
import { StagedWrite } from '../../../src/engine/formats/write/staged-write.js';
import { scratchFolder } from '../../support/scratch.js';
import { folderOf, read } from '../formats/files.js';
import { open, treeOf } from './warehouses.js';

const ID = '0b0e7f4e-52a1-4c57-9d0c-6f1f3f1c2a77';
const PART = `part-00000-${ID}-c000.json`;
const ROW = '{"v":1}\n';
const LAYOUT = { format: 'csv', options: {}, dataColumns: [{ name: 'v', type: INT }], partitionColumns: [] };
const TABLE = 'CREATE TABLE t USING json PARTITIONED BY (day) AS SELECT 1 AS v, 1 AS day';

const filesNamed = (...names) => folderOf(Object.fromEntries(names.map((name) => [name, ROW])));

function linkTo(target) {
  const link = join(scratchFolder(), 'link');
  symlinkSync(target, link);
  return link;
}

describe('an overwrite', () => {
  test.each([
    'orders.csv',
    'day=1/orders.csv',
    'part-1.csv',
    'part-20240-prices.csv',
    'part-00000',
    `part-00000-${ID}-c000 copy.csv`,
    `part-00000-${ID}-c000.csv.bak`,
    `archive/${PART}`,
    '.orders.csv.crc',
    '.bashrc',
  ])('leaves a folder with %s alone', (name) => {
    const folder = filesNamed(name, PART, '_SUCCESS');
    const before = treeOf(folder);
    expect(() => new StagedWrite(folder, LAYOUT, 'overwrite')).toThrow(/would delete .* which no job wrote/);
    expect(treeOf(folder)).toEqual(before);
  });

  test('replaces what Spark wrote, in any format', () => {
    const names = [
      `part-00000-${ID}-c000.snappy.parquet`,
      `part-00001-${ID}_00007.c000.zstd.parquet`,
      `part-123456-${ID}-c000.tsv.gz`,
      `part-r-00000-${ID}.gz.parquet`,
      `part-00000-tid-8812-${ID}-41-1-c000.snappy.orc`,
      'part-00002.gz',
      '_SUCCESS',
    ];
    const folder = filesNamed(
      ...names,
      ...names.map((name) => `.${name}.crc`),
      `day=1/${PART}`,
      '_committed_8812',
    );
    new StagedWrite(folder, LAYOUT, 'overwrite').commit();
    expect(readdirSync(folder)).toEqual(['_SUCCESS']);
  });

  test('keeps a private folder private', () => {
    const folder = filesNamed(PART);
    chmodSync(folder, 0o750);
    new StagedWrite(folder, LAYOUT, 'overwrite').commit();
    expect(statSync(folder).mode & 0o777).toBe(0o750);
  });

  test('is refused while another write fills one of its partitions', () => {
    const folder = filesNamed(`day=1/${PART}`);
    const outer = new StagedWrite(folder, LAYOUT, 'overwrite');
    const inner = new StagedWrite(join(folder, 'day=1'), LAYOUT, 'overwrite');
    expect(() => outer.commit()).toThrow(/another write to .*day=1 is under way/);
    inner.commit();
    expect(treeOf(folder)).toEqual(['day=1', 'day=1/_SUCCESS']);
  });

  test('of what its query reads is refused, through whatever link', async () => {
    const { session } = open();
    const folder = filesNamed(`day=1/${PART}`);
    const holder = scratchFolder();
    symlinkSync(join(folder, 'day=1', PART), join(holder, 'rows.json'));
    for (const [input, output] of [
      [linkTo(folder), folder],
      [folder, linkTo(folder)],
      [linkTo(join(folder, 'day=1')), folder],
      [linkTo(folder), join(folder, 'day=2')],
      [`${linkTo(folder)}*/*`, folder],
      [holder, folder],
    ])
      await expect(
        session.last(`INSERT OVERWRITE DIRECTORY '${output}' USING json SELECT * FROM json.\`${input}\``),
      ).rejects.toThrow('which the query reads');
  });

  test('through a link replaces its target, and refreshes what was cached from there', async () => {
    const folder = filesNamed(PART);
    const script = `CACHE TABLE c AS SELECT * FROM json.\`${linkTo(folder)}\`;
      INSERT OVERWRITE DIRECTORY '${linkTo(folder)}' USING json SELECT 2 AS v; SELECT * FROM c`;
    expect(await open().rows(script)).toEqual([[2]]);
  });
});

test('no statement deletes or writes through a link within its output', async () => {
  const { session, warehouse } = open();
  const target = filesNamed(`hour=1/${PART}`);
  await session.last('CREATE TABLE t (v INT) USING json PARTITIONED BY (day INT, hour INT)');
  symlinkSync(target, join(warehouse, 't/day=1'));
  for (const sql of [
    'DROP TABLE t',
    'INSERT INTO t VALUES (2, 1, 1)',
    'INSERT OVERWRITE t VALUES (2, 1, 1)',
    'INSERT OVERWRITE t PARTITION (day = 1) VALUES (2, 1)',
    'INSERT OVERWRITE t PARTITION (day = 1, hour = 1) VALUES (2)',
    'SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE t VALUES (2, 1, 1)',
  ])
    await expect(session.last(sql)).rejects.toThrow(/(the|a) link/);
  expect(treeOf(target)).toEqual(['hour=1', `hour=1/${PART}`]);
});

describe('a table in the warehouse', () => {
  test('is not dropped while it holds a file of its owner, which other partitions need not wait for', async () => {
    const { rows, warehouse } = open();
    await rows(TABLE);
    writeFileSync(join(warehouse, 't/day=1/mine.json'), ROW);
    await expect(rows('DROP TABLE t')).rejects.toThrow(/Cannot drop .* would delete .*mine\.json/);
    const script = 'SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE t VALUES (5, 2)';
    expect(await rows(`${script}; SELECT sum(v) FROM t`)).toEqual([[7]]);
  });

  test('whose folder is a link is written through it, and loses only the link when dropped', async () => {
    const [{ rows, warehouse }, target] = [open(), scratchFolder()];
    symlinkSync(target, join(warehouse, 't'));
    await rows(`${TABLE}; DROP TABLE t`);
    expect([treeOf(warehouse), read(target).rows]).toEqual([['_tables'], [[1, 1]]]);
  });

  test.each([TABLE, 'CREATE TABLE t (v INT, day INT)'])(
    'whose folder is lost after %s says so',
    async (sql) => {
      const { rows, warehouse } = open();
      await rows(sql);
      rmSync(join(warehouse, 't'), { recursive: true });
      for (const use of ['SELECT count(*) FROM t', 'INSERT INTO t VALUES (2, 2)'])
        await expect(rows(use)).rejects.toThrow(/PATH_NOT_FOUND.*t does not exist/);
      expect(await rows('INSERT OVERWRITE t VALUES (3, 3); SELECT * FROM t')).toEqual([[3, 3]]);
      rmSync(join(warehouse, 't'), { recursive: true });
      await rows('DROP TABLE t');
      expect(treeOf(warehouse)).toEqual(['_tables']);
    },
  );

  test('that is dropped while an INSERT runs stays dropped', async () => {
    const { session, warehouse } = open();
    await session.last(TABLE);
    const insert = session.sql('INSERT INTO t VALUES (2, 2)');
    await open(warehouse).session.sql('DROP TABLE t');
    await expect(insert).rejects.toThrow('was dropped while this statement ran');
    expect(treeOf(warehouse)).toEqual(['_tables']);
  });
});

test('a table with a location that does not exist can be filled, but not read as empty', async () => {
  const { rows } = open();
  await rows(`CREATE TABLE t (v INT) USING json LOCATION '${scratchFolder()}/new'`);
  await expect(rows('SELECT count(*) FROM t')).rejects.toThrow('PATH_NOT_FOUND');
  expect(await rows('INSERT INTO t VALUES (1); SELECT * FROM t')).toEqual([[1]]);
});

describe.each([
  ['Delta', '_delta_log/00000000000000000000.json'],
  ['Iceberg', 'metadata/v2.metadata.json'],
  ['Iceberg', `metadata/00001-${ID}.gz.metadata.json`],
  ['Hudi', '.hoodie/hoodie.properties'],
])('a %s table with %s', (kind, log) => {
  const refusal = new RegExp(`does not support ${kind} tables, and \\S+/lake/t is one.* through Spark`);
  function lake() {
    const root = join(filesNamed(`lake/t/${log}`, `lake/t/data/day=1/${PART}`, 'lake/plain.json'), 'lake');
    const inside = ['', 't', 't/data', 't/data/day=1'].map((path) => join(root, path));
    return { root, folders: [...inside, linkTo(inside[3])] };
  }

  test('is not read by any path', () => {
    const { root, folders } = lake();
    const file = join(root, 't/data/day=1', PART);
    const holder = scratchFolder();
    symlinkSync(file, join(holder, 'rows.json'));
    const patterns = ['*', 't/data/*/*.json', '*/data', '{t,u}/data/day=?'].map((path) => join(root, path));
    for (const path of [...folders, ...patterns, file, linkTo(file), holder, `${holder}/*.json`])
      expect(() => read(path), path).toThrow(refusal);
    expect(read(join(root, '*.json')).rows).toEqual([[1]]);
  });

  test('is not written by any path', async () => {
    const [{ session }, { root, folders }] = [open(), lake()];
    const before = treeOf(root);
    for (const location of [...folders, join(root, 't/data/day=2/new')])
      for (const mode of ['append', 'overwrite'])
        await expect(session.save('SELECT 2 AS v', { location, format: 'json', mode })).rejects.toThrow(
          refusal,
        );
    await expect(session.last(`CREATE TABLE n LOCATION '${root}/t/new' AS SELECT 1`)).rejects.toThrow(
      refusal,
    );
    expect(treeOf(root)).toEqual(before);
  });
});

test('a folder that is merely named metadata makes no Iceberg table', () => {
  expect(read(join(filesNamed('metadata/orders.metadata.json', 'data/a.json'), 'data')).rows).toEqual([[1]]);
});

test("a stream's output is read as its log says, and takes no other files", async () => {
  const log = (...names) =>
    [
      'v1',
      ...names.map((name) => JSON.stringify({ path: `file:///elsewhere/day=1/${name}.json`, action: 'add' })),
    ].join('\n');
  const location = folderOf({
    '_spark_metadata/8': log('expired'),
    '_spark_metadata/9.compact': log('a'),
    '_spark_metadata/10': log('b'),
    '_spark_metadata/11': log(),
    ...Object.fromEntries(
      ['a', 'b', 'expired', 'failed'].map((name) => [`day=1/${name}.json`, `{"v":"${name}"}`]),
    ),
  });
  expect(read(location).rows).toEqual([
    ['a', 1],
    ['b', 1],
  ]);
  await expect(
    open().session.save('SELECT 2 AS v, 1 AS day', {
      location,
      format: 'json',
      partitionBy: ['day'],
      mode: 'append',
    }),
  ).rejects.toThrow("is a Spark stream's output");
});

describe('VARCHAR(n)', () => {
  const CREATE =
    'CREATE TABLE t (a VARCHAR(2), b ARRAY<STRUCT<x: VARCHAR(1)>>) PARTITIONED BY (p VARCHAR(1))';

  test('refuses a longer value, in a later job too', async () => {
    const first = open();
    await first.rows(CREATE);
    const { rows } = open(first.warehouse);
    for (const rest of [
      "VALUES ('abc', NULL, 'p')",
      "VALUES (123, NULL, 'p')",
      "VALUES ('a', array(struct('xy')), 'p')",
      "VALUES ('a', NULL, 'pq')",
      "PARTITION (p = 'pq') VALUES ('a', NULL)",
    ])
      await expect(rows(`INSERT INTO t ${rest}`)).rejects.toThrow('EXCEED_LIMIT_LENGTH');
    expect(await rows('SELECT * FROM t')).toEqual([]);
  });

  test('counts characters, cuts off spaces, and does not limit what is computed from it', async () => {
    const script = `${CREATE}; INSERT INTO t VALUES ('x', NULL, 'p');
      INSERT OVERWRITE t PARTITION (p = 'p  ') VALUES ('é😀  ', array(struct('x ')));
      CREATE TABLE u AS SELECT coalesce(nullif(a, a), 'longer') AS c, a, b[0].x, p FROM t; SELECT * FROM u`;
    expect(await open().rows(script)).toEqual([['longer', 'é😀', 'x', 'p']]);
  });
});
