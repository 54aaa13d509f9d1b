import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { batchOf } from '../../../src/engine/columns/builder.js';
import { INT, STRING } from '../../../src/engine/data-type.js';
import { splitFiles } from '../../../src/engine/formats/read/split-files.js';
import { StagedWrite } from '../../../src/engine/formats/write/staged-write.js';
import { Settings } from '../../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../../src/spark/settings/version.js';
import { scratchFolder } from '../../support/scratch.js';
import { duck, folderOf, read, runTask } from './files.js';

const ROW = '{"n":1}\n';

describe('opening', () => {
  test('folders give typed partition columns, and hidden files are passed over', () => {
    const folder = folderOf({
      'day=2024-01-02/k=7/s=a%2Fb/x.json': ROW,
      'day=__HIVE_DEFAULT_PARTITION__/k=3000000000/s=5/x.json': ROW,
      _SUCCESS: 'x',
      '.x.crc': 'x',
    });
    expect(read(folder)).toMatchObject({
      schema: 'n bigint, day date, k bigint, s string',
      rows: [
        [1, '2024-01-02', 7, 'a/b'],
        [1, null, 3000000000, '5'],
      ],
    });
  });

  test('a pattern chooses among files', () => {
    const folder = folderOf({ 'a1.json': ROW, 'b2.json': ROW, 'c3.json': ROW, 'notes.txt': 'x' });
    expect(read(join(folder, '{a,b}?.*')).rows).toHaveLength(2);
    expect(() => read(folder)).toThrow(/differ in format/);
  });

  test('a missing folder is an error, even if its columns are declared', () => {
    const missing = join(scratchFolder(), 'missing');
    expect(() => read(missing, { format: 'csv', columns: [{ name: 'n', type: INT }] })).toThrow(
      /PATH_NOT_FOUND/,
    );
    expect(() => read(missing)).toThrow(/PATH_NOT_FOUND/);
  });

  test('folders that disagree on the partition columns are refused', () => {
    expect(() => read(folderOf({ 'a=1/x.json': ROW, 'b=1/x.json': ROW }))).toThrow(
      /partitioned by \(b\), but its table by \(a\)/,
    );
  });
});

test('files are cut and packed into tasks as Spark does it', () => {
  const plan = (format, extension, ...sizes) => {
    const files = sizes.map((size) => ({ path: `x${extension}`, size: size * 2 ** 20, partitionValues: [] }));
    const tasks = splitFiles(
      { format, options: {} },
      files,
      new Settings(LATEST_SPARK, { 'spark.default.parallelism': '2' }),
    );
    return tasks.map((splits) => splits.map(({ start, end }) => (end - start) / 2 ** 20));
  };
  expect(plan('parquet', '.parquet', 1, 300, 50)).toEqual([[128], [128], [50, 44, 1]]);
  expect(plan('parquet', '.parquet', 1, 1, 1, 1)).toEqual([
    [1, 1],
    [1, 1],
  ]);
  expect(plan('csv', '.csv.gz', 300)).toEqual([[300]]);
});

describe('writing', () => {
  const layout = {
    format: 'parquet',
    options: {},
    dataColumns: [{ name: 'n', type: INT }],
    partitionColumns: [{ name: 'k', type: STRING }],
  };
  const rowsOf = (...rows) => [batchOf([INT, STRING], rows)];
  const put = (location, mode, rows, scope?) => {
    const staged = new StagedWrite(location, layout, mode, scope);
    runTask(staged, 0, rowsOf(...rows));
    return staged.commit();
  };
  const seeded = () => {
    const location = join(scratchFolder(), 'table');
    put(location, 'overwrite', [
      [1, 'a'],
      [2, 'b'],
    ]);
    return location;
  };

  test.each([
    ['overwrite', undefined, [3]],
    ['append', undefined, [1, 2, 3]],
    ['overwritePartitions', undefined, [1, 3]],
    ['overwrite', ['b'], [1, 3]],
  ])('%s within %j leaves %j', (mode, scope, left) => {
    const location = seeded();
    expect(put(location, mode, [[3, 'b']], scope)).toMatchObject({ files: 1, folders: 1 });
    expect(
      read(location)
        .rows.map(([n]) => n)
        .sort(),
    ).toEqual(left);
    expect([readdirSync(dirname(location)), existsSync(join(location, '_SUCCESS'))]).toEqual([
      ['table'],
      true,
    ]);
  });

  test('any partition value stays within the table and reads back', async () => {
    const location = join(scratchFolder(), 'table');
    const rows = [
      [0, null],
      [1, '../../x'],
      [2, 'a=b %41é'],
    ];
    put(location, 'overwrite', rows);
    expect(read(location).rows.sort()).toEqual(rows.sort());
    expect(await duck(`SELECT k FROM '${location}/*/*.parquet' WHERE n > 0 ORDER BY n`)).toEqual([
      ['../../x'],
      ['a=b %41é'],
    ]);
  });

  test('a retried task replaces all that it wrote before', () => {
    const location = join(scratchFolder(), 'table');
    const staged = new StagedWrite(location, layout, 'append');
    runTask(staged, 3, rowsOf([1, 'a']));
    const meter = runTask(staged, 3, rowsOf([2, 'b']));
    runTask(staged, 4, []);
    expect(existsSync(location)).toBe(false);
    staged.commit();
    const { rows, table } = read(location);
    expect(rows).toEqual([[2, 'b']]);
    expect(table.files[0].path).toMatch(/k=b\/part-00003-[\da-f-]{36}\.c000\.snappy\.parquet$/);
    expect(meter).toMatchObject({ outputRecords: 1, outputBytes: table.files[0].size });
  });

  test('an aborted write leaves the old data and nothing else', () => {
    const location = seeded();
    for (const path of [location, join(dirname(location), 'new/deep')]) {
      const staged = new StagedWrite(path, layout, 'overwrite');
      runTask(staged, 0, rowsOf([3, 'c']));
      staged.abort();
    }
    expect([read(location).rows, readdirSync(dirname(location))]).toEqual([
      [
        [1, 'a'],
        [2, 'b'],
      ],
      ['table'],
    ]);
  });

  test('a file that appears while the tasks run stops the commit', () => {
    const location = seeded();
    const staged = new StagedWrite(location, layout, 'overwritePartitions');
    runTask(staged, 0, rowsOf([3, 'a'], [4, 'b']));
    writeFileSync(join(location, 'k=b/.notes'), 'x');
    expect(() => staged.commit()).toThrow(/would delete .*\.notes/);
    expect(read(location).rows).toEqual([
      [1, 'a'],
      [2, 'b'],
    ]);
  });
});
