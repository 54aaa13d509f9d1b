import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { batchOf } from '../../../src/engine/columns/builder.js';
import { arrayOf, DATE, INT, STRING } from '../../../src/engine/data-type.js';
import { duck, fileOf, fixture, folderOf, read, write } from './files.js';

const csv = (text, options = {}, more = {}) => read(fileOf('a.csv', text), { options, ...more });
const textIn = (folder) =>
  readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith('part')),
    ),
    'utf8',
  );

const CLEAN = 'id,name,price\n1,"Zoë ""Z""",1.5\n2,,-3\n3,"two\nlines",4\n';
const RECORDS = CLEAN.replace('two\n', 'two~').trimEnd().split('\n');
const saved = (change, ending = '\n') => RECORDS.map(change).join(ending).replace('~', '\n');

describe('a file as people save it', () => {
  test.each([
    ['nothing odd', CLEAN],
    ['a BOM', `\uFEFF${CLEAN}`],
    ['CRLF', saved((line) => line, '\r\n')],
    ['CR', saved((line) => line, '\r')],
    ['mixed line ends', saved((line, i) => (i % 2 ? `${line}\r` : line))],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ["Excel's sep line", `sep=|\n${CLEAN.replaceAll(',', '|')}`],
    ['blank rows', `\n${saved((line) => `${line}\n \n,,`)}`],
    ['a title', `Sales report\n${CLEAN}`],
    ['a padded title and a gap', `Sales;;\nMarch;;\n;;\n${CLEAN.replaceAll(',', ';')}`],
    ['a space after each separator', CLEAN.replaceAll(',', ', ')],
    ['a trailing separator', saved((line) => `${line},`)],
    ['backslash escapes', CLEAN.replace('""Z""', '\\"Z\\"')],
  ])("gives the clean file's result with %s", (_, text) => {
    expect(csv(text)).toMatchObject({
      schema: 'id int, name string, price double',
      rows: [
        [1, 'Zoë "Z"', 1.5],
        [2, null, -3],
        [3, 'two\nlines', 4],
      ],
    });
  });

  test('may group its names under a first header, or leave an index column unnamed', () => {
    expect(csv('Who,,What,\na,b,c,d\n1,2,3,4\n').schema).toBe('a int, b int, c int, d int');
    expect(csv(',a\n0,x\n').schema).toBe('_c0 int, a string');
  });

  test('may have figures among its names, unless Spark wrote it', () => {
    expect(csv('name,2024\na,1\n').schema).toBe('name string, 2024 int');
    expect(csv('0,1\n5,6\n').rows).toEqual([[5, 6]]);
    expect(csv('2023,2024\n5,6\n', { header: 'true' }).rows).toEqual([[5, 6]]);
    expect(() => read(fileOf('part-00000-x-c000.csv', 'a,1\nb,2\n'))).toThrow('it looks like data');
  });

  test('may be gzipped, or in the encoding that an option names', () => {
    expect(read(fileOf('a.csv.gz', gzipSync(CLEAN))).rows).toEqual(csv(CLEAN).rows);
    expect(csv(Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }).rows).toEqual(csv(CLEAN).rows);
    expect(csv(Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), { encoding: 'UTF-16' }).rows).toEqual(
      csv(CLEAN).rows,
    );
  });

  test.each([
    ['a,b\n1,2\n3\n4,5\n', /line 3: the table has 2 columns, but '3' has 1; .* mode/],
    ['a,b\n1,2\n3,4,5\n6,7\n', /line 3: the table has 2 columns/],
    ['a,b\n1,"2\n3,4\n', /line 2: a quote opens and never closes/],
    ['a,b\n1,2\n3,"4"x\n', /line 3: text follows a closing quote/],
    ['tags\na;b\nc;d\n', /line 1: .* skipRows to 1 if it is a title, or else sep/],
    ['Report, March\nid,n\n1,2\n', /line 1: it may be a title or a header; .* skipRows to 1/],
    ['Prices\n\nprice\n1\n2\n', /line 1: it may be a title or a header; .* skipRows to 2/],
    ['1,2024-01-02\n2,2024-01-03\n', /line 1: it looks like data, .* option header/],
    ['a;b,c\n1;2,3\n', /both "," and ";" split the rows evenly; set the option sep/],
    [Buffer.from(CLEAN, 'latin1'), /line 2: the text is not UTF-8; set the option encoding/],
  ])('is refused with the line and the option when it is %j', (text, message) => {
    expect(() => csv(text)).toThrow(message);
  });

  test('cannot be read with a file whose header is in another order', () => {
    expect(() => read(folderOf({ 'a.csv': 'x,y\n1,2\n', 'b.csv': 'y,x\n3,4\n' }))).toThrow(
      /b\.csv: line 1: its header is \(y, x\)/,
    );
  });
});

describe('types', () => {
  test('come from the whole file', () => {
    const text = `a,b,c,d\n${'1,1,1,2024-01-01\n'.repeat(5000)}3000000000,0.5,1A,2024-01-01 10:00:00\n`;
    expect(csv(text).schema).toBe('a bigint, b double, c string, d timestamp');
    expect(csv('a,b,c,d\n12345678901234567890123,TRUE,2024-02-29,\n').schema).toBe(
      'a decimal(23,0), b boolean, c date, d string',
    );
  });

  test('make a timestamp of a date without its zeros, as on Spark', () => {
    expect(csv('day\n2024-9-5\n2024-11-15\n').schema).toBe('day timestamp');
  });

  test('that are declared name the line of a value that does not fit, in any split', () => {
    const text = `${'1,2024-01-01\n'.repeat(50)}2,01/02/2024\n3\n`;
    const source = {
      format: 'csv',
      splitBytes: 64,
      columns: [
        { name: 'n', type: INT },
        { name: 'day', type: DATE },
      ],
    };
    expect(() => csv(text, {}, source)).toThrow(
      /line 51: '01\/02\/2024' in the column day is not date; check the options dateFormat/,
    );
    expect(csv(text, { mode: 'permissive' }, source).rows.slice(50)).toEqual([
      [2, null],
      [3, null],
    ]);
    expect(csv(text, { mode: 'dropMalformed' }, source).rows).toHaveLength(50);
  });
});

describe('options', () => {
  test("are Spark's by default when the format is named", () => {
    expect(csv('a,b\n,\n', {}, { format: 'csv' })).toMatchObject({
      schema: '_c0 string, _c1 string',
      rows: [
        ['a', 'b'],
        [null, null],
      ],
    });
  });

  test('keep the comma for a file without a header that it splits evenly', () => {
    expect(csv('a;b;c,d\n', {}, { format: 'csv' }).rows).toEqual([['a;b;c', 'd']]);
  });

  test('that are unknown or malformed are refused', () => {
    expect(() => csv(CLEAN, { heder: 'true' })).toThrow(/option 'heder'; the supported options are: header/);
    expect(() => csv(CLEAN, { header: 'yes' })).toThrow(/header must be one of true, false/);
  });

  test('that were detected open the table again as it was', () => {
    const { table, rows } = csv(`Title\n\n${CLEAN.replaceAll(',', ';')}`);
    expect(
      read(table.location, { format: 'csv', options: table.options, columns: table.dataColumns }).rows,
    ).toEqual(rows);
  });
});

test('every row is read once wherever the file is split', () => {
  const text = `n,s\r\n${Array.from({ length: 40 }, (_, i) => `${i},"é,${i}"\r\n`).join('')}`;
  for (const splitBytes of [1, 7, 64]) expect(csv(text, {}, { splitBytes }).rows).toEqual(csv(text).rows);
  expect([csv(text).table.options.multiline, csv(CLEAN).table.options.multiline]).toEqual([
    undefined,
    'true',
  ]);
});

describe('writing', () => {
  const columns = [
    { name: 'a', type: STRING },
    { name: 'b', type: STRING },
  ];
  const written = (rows, options) =>
    write('csv', { columns, batches: [batchOf([STRING, STRING], rows)] }, options);

  test('keeps NULL and the empty string apart', async () => {
    const folder = written(
      [
        [null, ''],
        ['x"y', ' z'],
      ],
      { header: 'true', escape: '"' },
    );
    expect(textIn(folder)).toBe('a,b\n,""\n"x""y"," z"\n');
    expect(await duck(`FROM read_csv('${folder}/*.csv', header = true, allow_quoted_nulls = false)`)).toEqual(
      [
        [null, ''],
        ['x"y', ' z'],
      ],
    );
  });

  test('any text reads back as it was', () => {
    const cell = fc.option(fc.string({ unit: fc.constantFrom(...'a,;"\\\n\r é') }));
    const property = fc.property(
      fc.array(fc.tuple(cell, cell), { minLength: 1 }),
      fc.constantFrom('"', '\\'),
      (rows, escape) => {
        const options = { escape, nullvalue: 'NULL', sep: ',' };
        expect(read(written(rows, options), { format: 'csv', options, columns }).rows).toEqual(rows);
      },
    );
    fc.assert(property, { seed: 5, numRuns: 80 });
  });

  test('every flat type reads back as it was', () => {
    const source = read(fixture('spark.parquet'), {
      only: ['id', 'flag', 'tiny', 'ratio', 'wide', 'day', 'moment', 'local'],
    });
    const folder = write('csv', source, { compression: 'gzip' });
    expect(read(folder, { format: 'csv', columns: source.columns }).rows).toEqual(source.rows);
  });

  test('refuses what CSV cannot hold', () => {
    expect(() => write('csv', { columns: [{ name: 'xs', type: arrayOf(INT) }], batches: [] })).toThrow(
      /array column xs/,
    );
    expect(() => write('csv', { columns: [columns[0]], batches: [batchOf([STRING], [[null]])] })).toThrow(
      /nullValue/,
    );
  });
});
