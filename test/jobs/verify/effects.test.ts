import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import {
  compareEffects,
  describeDifferences,
  pairEffects,
} from '../../../src/jobs/verify/effects/compare.js';
import { effectsOf } from '../../../src/jobs/verify/effects/from-sql.js';
import { Settings } from '../../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../../src/spark/settings/version.js';
import { scratchFolder } from '../../support/scratch.js';

const MODE = 'spark.sql.sources.partitionOverwriteMode';
const DYNAMIC = `SET ${MODE}=dynamic;`;
const CATALOG = {
  flat: { columns: ['a', 'b'], partitionBy: [] },
  daily: { columns: ['a', 'day'], partitionBy: ['day'] },
  always: { columns: ['a', 'day'], partitionBy: ['day'], overwriteMode: 'dynamic' },
  lake: {},
};

async function compare(before, after, { engine = 'spark', conf = {}, remedy = {} } = {}) {
  const environment = {
    engine,
    settings: new Settings(LATEST_SPARK, conf),
    findTable: async (name) => CATALOG[name],
  };
  const effectsIn = (sql, pinned) =>
    effectsOf({ name: 'job', sql: sql.replaceAll('…', 'SELECT 1') }, pinned, environment);
  return compareEffects(pairEffects(await effectsIn(before, {}), await effectsIn(after, remedy)));
}

const changes = async (...args) =>
  (await compare(...args)).flatMap(({ status, differences }) =>
    /missing|extra/.test(status) ? status : differences.map(({ aspect }) => aspect),
  );

const folder = (clauses: string, path = 'out') => `INSERT OVERWRITE DIRECTORY '${path}' ${clauses} …;`;
const table = (clauses: string) => `CREATE TABLE t ${clauses} AS …;`;
const CSV = folder('USING csv');

test.each([
  ['destination', CSV, folder('USING csv', 'Out')],
  ['destination', folder('USING csv', 's3a://one/x'), folder('USING csv', 's3a://two/x')],
  ['destination', 'INSERT INTO parquet.`/data/a` …', 'INSERT INTO parquet.`/data/A` …'],
  ['destination', 'USE sales; INSERT INTO t …', 'INSERT INTO t …'],
  ['destination', 'USE sales; INSERT INTO t …', 'USE sales; INSERT INTO default.t …'],
  ['destination', 'SET CATALOG lake; INSERT INTO a.t …', 'INSERT INTO a.t …'],
  ['destination', `SET to=a; ${folder('USING csv', '${to}')}`, `SET to=b; ${folder('USING csv', '${to}')}`],
  [
    'destination',
    "CREATE TEMP VIEW v USING csv OPTIONS (path 'a'); INSERT INTO v …",
    "CREATE TEMP VIEW v USING csv OPTIONS (path 'b'); INSERT INTO v …",
  ],
  [
    'other clause',
    "DECLARE v = 'a'; INSERT INTO IDENTIFIER(v) …",
    "DECLARE v = 'b'; INSERT INTO IDENTIFIER(v) …",
  ],
  ['location', table(''), table("LOCATION '/data/t'")],
  ['location', table("LOCATION 'x'"), table(`LOCATION '${resolve('x')}'`)],
  ['format', CSV, folder('USING json')],
  ['format', table(''), `SET spark.sql.sources.default=orc; ${table('')}`],
  ['format', table('USING parquet'), table('STORED AS parquet')],
  ['option sep', CSV, folder("USING csv OPTIONS (delimiter ';')")],
  ['option header', folder('USING csv OPTIONS (header true)'), CSV],
  [
    'option nullvalue',
    folder("USING csv OPTIONS (nullValue 'NA')"),
    folder("USING csv OPTIONS (nullValue 'na')"),
  ],
  ['option compression', table(''), `SET spark.sql.parquet.compression.codec=gzip; ${table('')}`],
  ['setting spark.sql.session.timeZone', CSV, `SET TIME ZONE 'Pacific/Chatham'; ${CSV}`],
  ['setting parquet.block.size', 'INSERT INTO flat …', 'SET parquet.block.size=1024; INSERT INTO flat …'],
  ['partitioning', table('PARTITIONED BY (a)'), table('')],
  ['partitioning', table('PARTITIONED BY (a, b)'), table('PARTITIONED BY (b, a)')],
  ['partitioning', table('PARTITIONED BY (days(at))'), table('PARTITIONED BY (months(at))')],
  ['bucketing', table('CLUSTERED BY (a) INTO 4 BUCKETS'), table('CLUSTERED BY (a) INTO 8 BUCKETS')],
  [
    'bucketing',
    table('CLUSTERED BY (a) SORTED BY (b) INTO 4 BUCKETS'),
    table('CLUSTERED BY (a) INTO 4 BUCKETS'),
  ],
  ['property keep.days', table("TBLPROPERTIES ('keep.days' = 30)"), table('TBLPROPERTIES (keep.days 3)')],
  ['other clause', table('CLUSTER BY (a)'), table('CLUSTER BY (b)')],
  ['other clause', 'INSERT INTO lake REPLACE WHERE day = 1 …', 'INSERT INTO lake REPLACE WHERE day > 1 …'],
  ['column list', 'CREATE TABLE t (a INT)', 'CREATE TABLE t (a BIGINT)'],
  ['column list', 'INSERT INTO flat …', 'INSERT INTO flat (b, a) …'],
  [
    'partition',
    'INSERT OVERWRITE daily PARTITION (day = 1) …',
    'INSERT OVERWRITE daily PARTITION (day = 2) …',
  ],
  ['partition', "INSERT INTO daily PARTITION (day = 'NULL') …", 'INSERT INTO daily PARTITION (day = NULL) …'],
  ['mode', 'INSERT INTO flat …', 'INSERT OVERWRITE flat …'],
  ['mode', table(''), 'CREATE TABLE IF NOT EXISTS t AS …'],
  ['mode', `${DYNAMIC} INSERT OVERWRITE daily …`, 'INSERT OVERWRITE daily …'],
  ['mode', `${DYNAMIC} INSERT OVERWRITE lake …`, `INSERT OVERWRITE lake …; ${DYNAMIC}`],
  ['mode', `${DYNAMIC} INSERT OVERWRITE daily …`, `${DYNAMIC} RESET ${MODE}; INSERT OVERWRITE daily …`],
  ['mode', `${DYNAMIC} INSERT OVERWRITE daily …`, `${DYNAMIC} RESET; INSERT OVERWRITE daily …`],
  ['mode', 'INSERT OVERWRITE always …', "INSERT OVERWRITE always WITH (partitionOverwriteMode = 'static') …"],
  ['mode', 'DROP TABLE t', 'DROP TABLE t PURGE'],
  ['missing', 'INSERT INTO flat …; INSERT INTO flat …', 'INSERT INTO flat …'],
  ['missing', `DROP TABLE IF EXISTS t; ${table('')}`, table('')],
  ['missing', 'CREATE VIEW v AS …', 'CREATE TEMP VIEW v AS …'],
  ['extra', '…', 'DROP TABLE flat; …'],
  ['extra', '…', 'CREATE TABLE t (a INT); …'],
  ['extra', '…', `DROP TABLE IF EXISTS t; ${table('')} DROP TABLE t`],
  [
    'place in the job',
    'DROP TABLE t; CREATE TABLE IF NOT EXISTS t AS …',
    'CREATE TABLE IF NOT EXISTS t AS …; DROP TABLE t',
  ],
  ['place in the job', CSV + folder('USING csv', 'out/a'), folder('USING csv', 'out/a') + CSV],
])('the difference is "%s" between %s and %s', async (aspect, before, after) => {
  expect(await changes(before, after)).toEqual([aspect]);
});

test.each([
  [CSV, folder('using CSV', './a/..//out/')],
  [CSV, `INSERT OVERWRITE LOCAL DIRECTORY USING csv OPTIONS (PATH = 'file://${resolve('out')}') …`],
  [folder('USING csv', 's3a://b/x'), folder('USING csv', 'S3A://b//x/')],
  [
    CSV,
    folder(
      "USING csv OPTIONS (sep ',', header 'FALSE', compression 'uncompressed', charset 'utf8', inferSchema true)",
    ),
  ],
  [
    folder("USING csv OPTIONS (header true, sep '\\t')"),
    folder("USING csv OPTIONS ('Delimiter' = '\\\\t', HEADER 'True')"),
  ],
  [table(''), "CREATE TABLE spark_catalog.default.`T` USING parquet OPTIONS (compression 'SNAPPY') …"],
  [table("OPTIONS (compression 'zstd')"), `SET spark.sql.parquet.compression.codec=ZSTD; ${table('')}`],
  [table("LOCATION '/t' PARTITIONED BY (A)"), table("PARTITIONED BY (`a`) OPTIONS (path '/t/')")],
  [
    'CREATE TABLE t (day INT, a LONG) PARTITIONED BY (day)',
    'CREATE TABLE t (a BIGINT) PARTITIONED BY (day INTEGER)',
  ],
  ['USE sales; INSERT INTO t …', 'INSERT INTO TABLE Sales.t …'],
  ['INSERT INTO flat …', 'INSERT INTO flat (A, b) …'],
  ['INSERT OVERWRITE daily …', `SET ${MODE}=STATIC; INSERT OVERWRITE TABLE daily PARTITION (day) …`],
  [
    `${DYNAMIC} INSERT OVERWRITE daily PARTITION (day = 2L) …`,
    "INSERT OVERWRITE daily PARTITION (DAY = '2') …",
  ],
  [`${DYNAMIC} INSERT OVERWRITE flat …`, 'INSERT OVERWRITE flat …'],
  [`${DYNAMIC} INSERT OVERWRITE always …`, 'INSERT OVERWRITE always …'],
  [CSV + table(''), table('') + CSV],
  [CSV, `SET spark.sql.shuffle.partitions=8; SET spark.sql.parquet.filterPushdown=false; ${DYNAMIC} ${CSV}`],
  [CSV, `CREATE TEMP VIEW h AS …; CACHE TABLE h; ANALYZE TABLE flat COMPUTE STATISTICS; ${CSV} DROP VIEW h`],
  [CSV, `${table('')} INSERT INTO t …; ${CSV} DROP TABLE t`],
])('%s does the same as %s', async (before, after) => {
  const comparisons = await compare(before, after);
  expect(comparisons.length).toBeGreaterThan(0);
  expect(comparisons.filter(({ status }) => status !== 'equal')).toEqual([]);
});

test("what an overwrite removes follows the starting settings, a remedy's, and the option of a table that the job makes", async () => {
  const [insert, conf] = ['INSERT OVERWRITE daily …', { [MODE]: 'dynamic' }];
  expect(await changes(insert, DYNAMIC + insert, { conf })).toEqual([]);
  expect(await changes(insert, `SET ${MODE}=static; ${insert}`, { conf })).toEqual(['mode']);
  expect(await changes(DYNAMIC + insert, DYNAMIC + insert, { remedy: { [MODE]: 'static' } })).toEqual([
    'mode',
  ]);

  const own = (options: string) => `${table(`${options} PARTITIONED BY (a)`)} INSERT OVERWRITE t …`;
  expect(await changes(own("OPTIONS (partitionOverwriteMode 'dynamic')"), own(''))).toEqual([
    'option partitionoverwritemode',
    'mode',
  ]);
});

test('the defaults are those of the Spark installation', async () => {
  const conf = {
    'spark.sql.parquet.compression.codec': 'zstd',
    'spark.hadoop.fs.defaultFS': 'hdfs://name:8020',
  };
  expect(await changes(table(''), table("OPTIONS (compression 'snappy')"), { conf })).toEqual([
    'option compression',
  ]);
  expect(await changes(folder('USING csv', '/x'), folder('USING csv', 'file:/x'), { conf })).toEqual([
    'destination',
  ]);
  expect(
    await changes(folder('USING csv', '/x'), folder('USING csv', 'hdfs://name:8020/x'), { conf }),
  ).toEqual([]);
});

test('on the bundled engine no view is permanent, and a link equals its target', async () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'real'));
  symlinkSync('real', join(root, 'link'));
  const at = (name: string) => table(`LOCATION '${join(root, name, 'new')}'`);
  expect(await changes(at('real'), `CREATE VIEW v AS …; ${at('link')}`, { engine: 'bundled' })).toEqual([]);
});

test('a difference is described in a sentence, without its secrets', async () => {
  const write = (secret: string, rest: string) =>
    `SET fs.store.auth=${secret}; ${table(`USING jdbc OPTIONS (url 'jdbc:x://me:${secret}@db', password '${secret}'${rest})`)}`;
  const faults = (
    await compare(write('canary1', ''), `${write('canary2', ', batchSize 5')} DROP TABLE u`)
  ).flatMap(describeDifferences);
  expect(faults).toHaveLength(5);
  expect(faults.join()).not.toContain('canary');
  expect(faults.slice(-2)).toEqual([
    "In the write to t, the option batchsize changes from the default to '5'.",
    'The changed job adds the DROP of u.',
  ]);
});

test('a table that the job creates and drops again counts if the catalog has one of that name', async () => {
  expect(await changes('…', 'CREATE TABLE flat AS …; DROP TABLE flat; …')).toEqual(['extra', 'extra']);
  const dropped = 'DROP TABLE flat;';
  expect(await changes(dropped, `${dropped} CREATE TABLE flat AS …; ${dropped}`)).toEqual([]);
});
