import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { batchOf } from '../../../src/engine/columns/builder.js';
import { BIGINT, BOOLEAN, DATE, decimalOf, DOUBLE, INT, STRING } from '../../../src/engine/data-type.js';
import { call, literal, newAttribute } from '../../../src/engine/expressions/expression.js';
import { shapesOf } from '../../../src/engine/formats/parquet/schema.js';
import { daysOf } from '../../../src/engine/values/datetime/calendar.js';
import { SqlError } from '../../../src/spark/sql/sql-error.js';
import { scratchFolder } from '../../support/scratch.js';
import { differences, duck, fileOf, fixture, read, write } from './files.js';

async function duckFile(query, options = '', path = join(scratchFolder(), 'duck.parquet')) {
  await duck(`COPY (${query}) TO '${path}' (FORMAT parquet ${options && `, ${options}`})`);
  return path;
}

const EVERY_TYPE = `SELECT i, (i % 100)::TINYINT AS tiny, i::UINTEGER + 4000000000 AS unsigned, i % 3 = 0 AS flag,
  if(i % 7 = 0, NULL, i / 3) AS ratio, if(i % 5 = 0, NULL, 'é' || i % 9) AS word, md5(i::TEXT) AS unique_word,
  (i / -4)::DECIMAL(9, 2) AS small, if(i % 2 = 0, NULL, (i % 9 - 4) * 10000000000000000000000)::DECIMAL(38, 4) AS wide,
  DATE '1969-01-01' + i::INT AS day, make_timestamp(i * 1000003) AS local, unhex('ff00') AS bytes, NULL::TEXT AS nothing,
  if(i % 4 = 0, NULL, [[i, NULL], [], NULL]) AS lists, if(i % 6 = 0, NULL, MAP {'k': {'a': i, 'b': ['x']}}) AS lookup
  FROM range(9000) t(i)`;

describe('reading', () => {
  test.each([
    'COMPRESSION snappy',
    'COMPRESSION zstd, PARQUET_VERSION v2',
    'COMPRESSION lz4_raw, ROW_GROUP_SIZE 4096',
  ])('what DuckDB writes with %s comes back to it unchanged', async (options) => {
    const path = await duckFile(EVERY_TYPE, options);
    const copy = write('parquet', read(path, { splitBytes: 50_000 }));
    expect(await differences(`'${path}'`, `'${copy}/*.parquet'`)).toEqual([]);
  });

  test.each(['spark.parquet', 'pyarrow-gzip.parquet', 'pyarrow-v2-lz4.parquet'])(
    '%s has the values that DuckDB finds in it',
    async (name) => {
      await duck("SET TimeZone = 'UTC'");
      const copy = write('parquet', read(fixture(name)));
      expect(await differences(`'${fixture(name)}'`, `'${copy}/*.parquet'`)).toEqual([]);
    },
  );

  test.each(['spark-legacy-lz4.parquet', 'spark-v2-zstd.parquet'])('%s equals the default layout', (name) => {
    expect(read(fixture(name)).rows).toEqual(read(fixture('spark.parquet')).rows);
  });

  test("columns have Spark's types", () => {
    expect(
      read(fixture('spark.parquet'), { only: ['moment', 'local', 'wide', 'lookup', 'nested'] }).schema,
    ).toBe(
      'moment timestamp, local timestamp_ntz, wide decimal(38,6), lookup map<string,array<bigint>>, nested struct<x:bigint,y:array<struct<z:string>>>',
    );
    expect(read(fixture('pyarrow-gzip.parquet'), { only: ['u8', 'u32', 'u64'] }).schema).toBe(
      'u8 smallint, u32 bigint, u64 decimal(20,0)',
    );
  });

  test('only the bytes of the wanted columns are read', async () => {
    const path = await duckFile('SELECT i % 3 AS k, md5(i::TEXT) AS s FROM range(9000) t(i)');
    expect(read(path, { only: ['k'] }).meter.inputBytes).toBeLessThan(read(path).meter.inputBytes / 20);
    expect(read(path, { only: [] }).meter.inputRecords).toBe(9000);
  });

  test('row groups are skipped only where their statistics rule out every row', async () => {
    const path = await duckFile(
      `SELECT i, printf('%05d', i) AS s, (i / 100)::DECIMAL(12, 2) AS d, if(i = 5, 'nan'::DOUBLE, i) AS f,
        if(i < 2048, NULL, 1) AS n FROM range(6144) t(i)`,
      'ROW_GROUP_SIZE 2048',
    );
    const groups = (operator, name, type, ...values) => {
      const filter = call(
        operator,
        BOOLEAN,
        newAttribute(name, type),
        ...values.map((v) => literal(v, type)),
      );
      return read(path, { only: [], filters: [filter] }).meter.inputRecords / 2048;
    };
    expect([
      groups('<', 'i', BIGINT, 2048n),
      groups('<=', 'i', BIGINT, 2048n),
      groups('>', 'i', BIGINT, 6143n),
    ]).toEqual([1, 2, 0]);
    expect([groups('in', 'i', BIGINT, 1n, 6000n), groups('=', 's', STRING, '03000')]).toEqual([2, 1]);
    expect([groups('>=', 'd', decimalOf(12, 2), 4095n), groups('>', 'f', DOUBLE, 1e9)]).toEqual([2, 3]);
    expect([groups('isnull', 'n', INT), groups('isnotnull', 'n', INT)]).toEqual([1, 2]);
  });

  test('files with missing columns and narrower types make one table', async () => {
    const folder = scratchFolder();
    await duckFile(
      "SELECT 1::INT AS n, 1.5::DECIMAL(3, 1) AS d, {'a': 1} AS s",
      '',
      join(folder, 'a.parquet'),
    );
    await duckFile(
      "SELECT 'x' AS extra, 2::BIGINT AS N, 2.25::DECIMAL(4, 2) AS d, {'b': 2} AS s",
      '',
      join(folder, 'b.parquet'),
    );
    const { schema, rows } = read(folder);
    expect(schema).toBe('n bigint, d decimal(4,2), s struct<a:int,b:int>, extra string');
    expect(rows.map(([n, d, , extra]) => [n, Number(d), extra])).toEqual([
      [1, 1.5, null],
      [2, 2.25, 'x'],
    ]);

    await duckFile("SELECT 'one' AS n", '', join(folder, 'c.parquet'));
    expect(() => read(folder)).toThrow(/c\.parquet: its column n is string, but bigint in another file/);
  });

  test('a column of a type that the engine lacks fails only the queries that read it', async () => {
    const path = await duckFile("SELECT 1 AS n, TIME '10:00' AS t");
    expect(read(path, { only: ['n'] }).rows).toEqual([[1]]);
    expect(() => read(path)).toThrow(/the column t holds TIME/);
  });

  test('a column with a collation fails only the queries that read it', () => {
    const column = (name) => read(fixture('spark-collated.parquet'), { only: [name] }).rows;
    expect(column('c')).toEqual([['AB']]);
    expect(() => column('folded')).toThrow('the column folded holds strings with the collation UTF8_LCASE');
    expect(() => column('nested')).toThrow('the collation UNICODE_CI');
  });

  test.each([
    [
      { type: 'FIXED_LEN_BYTE_ARRAY', converted_type: 'INTERVAL', logical_type: { type: 'NULL' } },
      'INTERVAL',
    ],
    [{ type: 'INT64', converted_type: 'DATE' }, 'DATE as INT64'],
    [{ type: 'INT32', logical_type: { type: 'NULL' } }, undefined],
  ])('a column described as %j is refused as %s', (element, unsupported) => {
    const root = { children: [{ element: { name: 'c', ...element }, path: ['c'], children: [] }] };
    expect(shapesOf(root, () => undefined)[0].shape.unsupported).toBe(unsupported);
  });

  test('a batch of huge values is cut by its bytes', () => {
    const columns = [{ name: 's', type: STRING }];
    const batches = [batchOf([STRING], Array(20).fill(['x'.repeat(1_000_000)]))];
    expect(read(write('parquet', { columns, batches })).batches.map(({ length }) => length)).toEqual([
      8, 8, 4,
    ]);
  });

  test('a cut file is named, and damage anywhere gives an SqlError or rows', () => {
    const bytes = readFileSync(fixture('spark-v2-zstd.parquet'));
    const path = fileOf('cut.parquet', bytes.subarray(0, -9));
    expect(() => read(path)).toThrow(`Cannot read ${path}: it is not a Parquet file, or it is cut short`);
    for (let at = 4; at < bytes.length; at += 97) {
      writeFileSync(path, Buffer.from(bytes).fill(0xff, at, at + 1));
      try {
        read(path);
      } catch (error) {
        expect(error).toBeInstanceOf(SqlError);
      }
    }
  });
});

describe("Spark 2's hybrid calendar", () => {
  test.each(['spark-hybrid', 'spark-hybrid-int64', 'spark-hybrid-dates'])(
    'in %s gives the dates and times that were written',
    (name) => {
      const { rows } = read(fixture(`${name}.parquet`));
      expect(rows).toHaveLength(9);
      for (const [text, ...values] of rows) {
        const day = text && text.slice(0, 10);
        expect(values).toEqual([day, text && `${text.replace(' ', 'T')}Z`, [[day]]]);
      }
    },
  );

  test('is known by the version of the writer', async () => {
    const dayBy = async (version) => {
      const options = `KV_METADATA {'org.apache.spark.version': '${version}'}`;
      return read(await duckFile("SELECT DATE '1001-01-07' AS day", options)).rows[0][0];
    };
    expect([await dayBy('2.4.8'), await dayBy('3.0.0')]).toEqual(['1001-01-01', '1001-01-07']);
  });

  test('does not let the stored minimum skip a row group that matches', async () => {
    const path = await duckFile(
      "SELECT DATE '1001-01-07' AS day",
      "KV_METADATA {'org.apache.spark.version': '2.4.8'}",
    );
    const filters = [call('=', BOOLEAN, newAttribute('day', DATE), literal(daysOf(1001, 1, 1), DATE))];
    expect(read(path, { filters }).rows).toEqual([['1001-01-01']]);
  });

  test('is refused for an old timestamp in a zone other than UTC', () => {
    const path = fixture('spark-hybrid-paris.parquet');
    expect(read(path, { only: ['day'] }).rows[1]).toEqual(['1001-01-01']);
    expect(() => read(path)).toThrow(/a timestamp before 1900 .* the zone Europe\/Paris/);
  });
});

describe('writing', () => {
  test('a large output is one file of several row groups', async () => {
    const columns = [
      { name: 'i', type: INT },
      { name: 's', type: STRING },
    ];
    const batches = Array.from({ length: 5 }, (_, i) =>
      batchOf([INT, STRING], [[i, String(i).repeat(17_000_000)]]),
    );
    const files = `'${write('parquet', { columns, batches })}/*.parquet'`;
    expect(
      await duck(`SELECT num_rows::INT, num_row_groups::INT FROM parquet_file_metadata(${files})`),
    ).toEqual([[5, 2]]);
    expect(await duck(`SELECT i, s[-1] FROM ${files} WHERE i > 2`)).toEqual([
      [3, '3'],
      [4, '4'],
    ]);
  });

  test('two columns that share their memory are both written', async () => {
    const [column] = batchOf([BIGINT], [[1n], [2n]]).columns;
    const columns = ['a', 'b'].map((name) => ({ name, type: BIGINT }));
    const folder = write('parquet', { columns, batches: [{ length: 2, columns: [column, column] }] });
    expect(await duck(`SELECT sum(a * b)::INT FROM '${folder}/*.parquet'`)).toEqual([[5]]);
  });

  test('a table without rows keeps its columns', () => {
    const { columns, schema } = read(fixture('spark.parquet'));
    expect(read(write('parquet', { columns, batches: [] }))).toMatchObject({ schema, rows: [] });
  });

  test('only a column that repeats gets a dictionary', async () => {
    const folder = write('parquet', read(await duckFile('SELECT i, i % 9 AS k FROM range(9000) t(i)')));
    const query = `SELECT encodings LIKE '%DICTIONARY%' FROM parquet_metadata('${folder}/*.parquet')`;
    expect(await duck(query)).toEqual([[false], [true]]);
  });
});
