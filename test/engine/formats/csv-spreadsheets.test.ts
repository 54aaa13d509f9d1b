import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fileOf, folderOf, read, write } from './files.js';

const csv = (text, options = {}, more = {}) => read(fileOf('a.csv', text), { options, ...more });
const column = (cells, options) =>
  csv(`v,note\n${cells.map((cell) => `"${cell}",x\n`).join('')}`, options, { only: ['v'], splitBytes: 16 });

describe('a column that settles its own spelling', () => {
  test.each([
    [['1,234.5', '20.25', '-7'], 'double', [1234.5, 20.25, -7]],
    [['1.234', '20,25', '1,5E+3'], 'double', [1234, 20.25, 1500]],
    [['1,234', '3,000,000,000'], 'bigint', [1234, 3e9]],
    [['0,125', '1,250'], 'double', [0.125, 1.25]],
    [['1\u00a0234,5', '\u22122'], 'double', [1234.5, -2]],
    [["1'234.5", '12,34,567'], 'double', [1234.5, 1234567]],
    [['$1,234.50', '($20.25)', '-$3', '$-4'], 'double', [1234.5, -20.25, -3, -4]],
    [['1.234,50 €', '7 €'], 'double', [1234.5, 7]],
    [['3,4', '20,5'], 'double', [3.4, 20.5]],
    [['1,234,567', '101,102'], 'int', [1234567, 101102]],
    [['110 001', '1 234,5'], 'double', [110001, 1234.5]],
    [['1.234.567.890'], 'int', [1234567890]],
    [['12%', '7.5%'], 'double', [0.12, 0.075]],
    [['NA', '1.234', '20'], 'double', [null, 1.234, 20]],
    [['01.02.2025', '25.01.2025'], 'date', ['2025-02-01', '2025-01-25']],
    [['1/2/2025', '1/25/2025', '#N/A'], 'date', ['2025-01-02', '2025-01-25', null]],
    [['01/01/2025', '02/02/2025'], 'date', ['2025-01-01', '2025-02-02']],
    [['2025/1/2'], 'date', ['2025-01-02']],
    [['2-May-2025'], 'date', ['2025-05-02']],
    [['May 2, 2025', 'June 3, 2025'], 'date', ['2025-05-02', '2025-06-03']],
    [['2025-01-02', 'NULL'], 'date', ['2025-01-02', null]],
    [['25/01/2025', '1/2/2025 13:05'], 'timestamp', ['2025-01-25T00:00:00Z', '2025-02-01T13:05:00Z']],
    [['1/25/2025 1:05:09 PM'], 'timestamp', ['2025-01-25T13:05:09Z']],
  ])('such as %j is read as %s', (cells, type, values) => {
    expect(column(cells)).toMatchObject({ schema: `v ${type}`, rows: values.map((value) => [value]) });
  });

  test('gives back any amounts that a locale has formatted', () => {
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'sv-SE');
    const cents = fc.array(fc.integer({ min: -1e12, max: 1e12 }), { minLength: 1, maxLength: 5 });
    const property = fc.property(locales, cents, (locale, all) => {
      const amounts = all.map((each) => each / 100);
      const shown = amounts.map((amount) => amount.toLocaleString(locale, { minimumFractionDigits: 2 }));
      expect(column(shown).rows.flat()).toEqual(amounts);
    });
    fc.assert(property, { seed: 12, numRuns: 40 });
  });

  test('may do so in a later file, and differently from the next column', () => {
    const files = {
      'a.csv': 'x,y\n01/02/2025,01/02/2025\n',
      'b.csv': 'x,y\n13/02/2025,02/13/2025\n',
    };
    expect(read(folderOf(files)).rows[0]).toEqual(['2025-02-01', '2025-01-02']);
  });

  test('is written in that spelling, so that its table still reads', () => {
    const source = csv('n;day\n1.234,5;25.01.2025\nNA;01.02.2025\n');
    const { options } = source.table;
    const folder = write('csv', source, options);
    expect(read(folder, { format: 'csv', options, columns: source.columns }).rows).toEqual(source.rows);
  });
});

test.each([
  [['01234', '20']],
  [['01234', 'NA']],
  [['1,5', 'some']],
  [['192.168.100.101', '10.100.200.250']],
  [['601 234 567']],
  [['+49 171 234 567', '+4917123456', 'N/A']],
  [['10', '11', '12A']],
  [['1', '2', '3', 'X', 'Y']],
  [['K', '1', '2', '3', 'K', '4', '5']],
  [['1.2.10', '1.3.11']],
  [['NA', 'EU']],
  [['NA']],
  [['5', '25.01.2025']],
])('a column such as %j stays text', (cells) => {
  expect(column(cells)).toMatchObject({ schema: 'v string', rows: cells.map((cell) => [cell]) });
});

describe('a column that leaves a doubt', () => {
  test.each([
    [
      ['7', '1,234'],
      /line 3: '1,234' in the column v can be read in two ways.* decimalMark\.v to '\.' or ','/,
    ],
    [['01/01/2025', '01/02/2025'], /line 3: .* dateFormat\.v to 'd\/M\/yyyy' or 'M\/d\/yyyy'/],
    [['1/2/2025 10:00'], /line 2: .* timestampFormat\.v to 'd\/M\/yyyy\[ H:mm/],
    [['1/25/68'], /has a year of two digits; .* dateFormat\.v to 'M\/d\/yy'/],
    [['1,234.5', '1.234,5'], /line 3: '1\.234,5' in the column v is not spelled like the numbers above/],
    [['25/01/2025', '01/25/2025'], /line 3: .* not spelled like the dates above/],
    [['$5', '€5'], /line 3: .* not spelled like the numbers above/],
    [['5', '#DIV/0!'], /line 3: .* stands among numbers; .* nullValue\.v to '#DIV\/0!'/],
    [
      ['10', '9', 'pending'],
      /line 4: 'pending' .* among numbers; if it means a missing value, .* nullValue\.v to 'pending'/,
    ],
    [
      ['m2', '10', '9.5'],
      /line 2: 'm2' .* among numbers; if the row holds units, delete it; .* nullValue\.v/,
    ],
    [['2025-01-02', 'TBD', '2025-01-03'], /line 3: 'TBD' .* stands among dates/],
    [['10', 'ca. 20.5', '9'], /line 3: 'ca\. 20\.5' .* stands among numbers/],
    [['5', 'NA', '6', 'lost'], /line 5: 'lost' .* as does 'NA'/],
    [['3,4', '7', '9,12'], /line 2: '3,4' .* may be a number, a code or a list; .* decimalMark\.v to ','/],
    [['101,102,103', '104,105'], /line 2: .* may be a number, a code or a list/],
    [['1,234', '5,6'], /line 3: .* may be a number, a code or a list/],
    [['110 001', '400 001'], /line 2: .* may be a number, a code or a list/],
    [['0', '192.168.100.101'], /line 3: .* may be a number, a code or a list/],
    [['5', 'NA', 'NULL'], /line 4: 'NULL' .* as does 'NA'/],
  ])('such as %j is refused with the cause, or is text if asked', (cells, message) => {
    expect(() => column(cells)).toThrow(message);
    expect(column(cells, { 'detectspelling.v': 'false' }).rows.flat()).toEqual(cells);
  });

  test.each([
    [['1,234'], { 'decimalmark.v': '.' }, [1234]],
    [['1,234'], { decimalmark: ',' }, [1.234]],
    [['1.5'], { decimalmark: ',' }, [1.5]],
    [['01/02/2025'], { 'dateformat.v': 'M/d/yyyy' }, ['2025-01-02']],
    [['01/02/2025'], { dateformat: 'dd/MM/yyyy' }, ['2025-02-01']],
    [['1/25/68'], { 'dateformat.v': 'M/d/yy' }, ['2068-01-25']],
    [['10', 'pending', '9'], { 'nullvalue.v': 'pending' }, [10, null, 9]],
    [['3,4', '7'], { 'decimalmark.v': ',' }, [3.4, 7]],
    [['110 001'], { 'decimalmark.v': '.' }, [110001]],
    [['1,234', 'NA'], { 'decimalmark.v': '.' }, [1234, null]],
    [['01/02/2025', 'N/A'], { 'dateformat.v': 'dd/MM/yyyy' }, ['2025-02-01', null]],
    [['1/25/68', 'NULL'], { 'dateformat.v': 'M/d/yy' }, ['2068-01-25', null]],
    [['1,000.5', '-'], { 'nullvalue.v': '-' }, [1000.5, null]],
  ])('such as %j is settled by %j', (cells, options, values) => {
    expect(column(cells, options).rows.flat()).toEqual(values);
  });

  test('includes 1.234 where the file may have decimal commas', () => {
    expect(csv('a,b\n1.234,x\n').rows).toEqual([[1.234, 'x']]);
    expect(csv('a;b\n1.234;0.5\n').rows).toEqual([[1.234, 0.5]]);
    expect(() => csv('a;b\n1.234;x\n')).toThrow('decimalMark.a');
    expect(() => csv('a,b\n1.234,"0,5"\n')).toThrow('decimalMark.a');
  });

  test('includes a word that comes again, but rarely', () => {
    const numbers = Array.from({ length: 40 }, (_, i) => String(i));
    expect(() => column(['late', 'late', ...numbers])).toThrow("'late' in the column v stands among numbers");
  });

  test('does not include 3,4 between semicolons', () => {
    expect(csv('a;b\n3,4;x\n').rows).toEqual([[3.4, 'x']]);
  });

  test('is not settled by an option for a column that does not exist', () => {
    expect(() => column(['1,234'], { 'decimalmark.w': '.' })).toThrow('decimalmark.w names no column');
  });
});

describe('totals', () => {
  const SALES = 'id,shop,amount\n1,North,10.5\n2,South,1000\n3,West,200\n';

  test.each(['Total,,1210.50', ',Grand Total:,"1,210.5"', 'SUMME,,1210.5', 'Total 2024,,1210.5\n,,'])(
    'in a last row such as %j are left out, wherever the file is split',
    (row) => {
      const { schema, rows } = csv(SALES);
      expect(csv(`${SALES}${row}\n`, {}, { splitBytes: 16 })).toMatchObject({ schema, rows });
    },
  );

  test('are not a company called Total, whose row has more to say', () => {
    expect(csv('name,city,n\nShell,London,2\nEni,Rome,3\nTotal,Paris,5\n').rows).toHaveLength(3);
  });

  test('are not proved by a figure that repeats a single one above it', () => {
    expect(() => csv('name,year,n\nShell,2024,3\nTotal,2024,2\n')).toThrow('looks like a row of totals');
    expect(csv('name,flag,note\na,1,x\nb,0,x\nc,0,x\nd,1,\n').rows).toHaveLength(4);
  });

  test('that a job wrote are data', () => {
    expect(read(fileOf('part-00000-x-c000.csv', `${SALES}Total,,1210.5\n`)).rows).toHaveLength(4);
  });

  test('are left out of the files that have them, and the others keep their last row', () => {
    expect(read(folderOf({ 'a.csv': `${SALES}Total,,1210.5\n`, 'b.csv': SALES })).rows).toHaveLength(6);
  });

  test.each([
    [`${SALES}Total,,999\n`, 5],
    [SALES.replace('3,', ',South Total,1000\n3,'), 4],
    [SALES.replace('1,', 'Total,,1210.5\n1,'), 2],
  ])('that are not the sum at the end are refused until an option says what they are', (text, line) => {
    expect(() => csv(text)).toThrow(
      new RegExp(`line ${line}: .* looks like a row of totals.* skipTotalRows`),
    );
    expect(csv(text, { skiptotalrows: 'true' }).rows).toEqual(csv(SALES).rows);
    expect(csv(text, { skiptotalrows: 'false' }).rows).toHaveLength(4);
  });

  test.each([',,1210.5', 'Yhteensä,,1210.5'])('without a known label, as in %j, are refused', (row) => {
    const text = `${SALES}${row}\n`;
    expect(() => csv(text)).toThrow(/line 5: .* holds the totals of the rows above it; .* skipLastRows to 1/);
    expect(csv(text, { skiplastrows: '1' }).rows).toEqual(csv(SALES).rows);
  });

  test.each(['4,Total Recall,5', '4,Total Recall,', '4,Dim Sum,', '4,,1210.5', '6,East,1210.5'])(
    'are not seen in %j',
    (row) => {
      expect(csv(`${SALES}${row}\n`).rows).toHaveLength(4);
    },
  );
});

test("a named format keeps Spark's reading of spellings and totals", () => {
  const text = 'n,day\n"1,234.5",25.01.2025\n1,01.02.2025\nTotal,5\n';
  const { schema, rows } = csv(text, { header: 'true', inferschema: 'true' }, { format: 'csv' });
  expect([schema, rows.length]).toEqual(['n string, day string', 3]);
});
