import { once } from 'node:events';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { csvOf, jsonOf } from '../../src/report/terminal/rows.js';
import { cliWith } from '../support/runs.js';

const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n';

const textOf = (format, columns, rows) => [...format({ columns, rows })].join('');
const throughCsv = (cell) => Papa.parse(textOf(csvOf, ['c'], [[cell]])).data[1][0];

test.each(['=1+1', '+1', '-1+2', '@SUM(A1)', '\t=1', '\r=1', '  =1', '=1\n+2', '\n=1', '＝1'])(
  'in CSV, %j stays text',
  (text) => {
    expect(throughCsv(text)).toBe(`'${text}`);
  },
);

test.each([-5, -0.5, '-9007199254740993', 'a=b', 'a,"b"\nc', 'größe'])('in CSV, %j is unchanged', (value) => {
  expect(throughCsv(value)).toBe(String(value));
});

test('CSV has a heading even without rows, guards it too, and keeps a row that is all null', () => {
  expect(textOf(csvOf, ['=a', 'b'], [])).toBe(`"'=a",b\n`);
  expect(textOf(csvOf, ['a'], [[null]])).toBe('a\n""\n');
});

test.each([0, 1, 30_000])('%i rows come out whole, as CSV and as JSON', (count) => {
  const rows = Array.from({ length: count }, (_, i) => [i]);
  expect(textOf(csvOf, ['i'], rows)).toBe(`${['i', ...rows].join('\n')}\n`);
  expect(JSON.parse(textOf(jsonOf, ['i'], rows))).toEqual(rows.map(([i]) => ({ i })));
});

test('sql prints CSV, and prints nothing of a query that fails as it runs', async () => {
  const cli = cliWith([]);
  expect((await cli.run(['sql', "SELECT '=x' AS job, NULL AS rule, -3 AS n", '--csv'])).stdout).toBe(
    `job,rule,n\n"'=x",,-3\n`,
  );
  expect(await cli.run(['sql', "SELECT json('{')", '--csv'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('malformed JSON'),
  });
});

test('the JSON of a query that fails midway is closed, and an infinity is no null', async () => {
  const sql = `SELECT 1e999 AS x, json(iif(i < 20000, '1', '{')) AS j FROM (${ENDLESS})`;
  const { status, stdout } = await cliWith([]).run(['sql', sql, '--json']);
  expect(JSON.parse(stdout)[0]).toEqual({ x: 'Infinity', j: '1' });
  expect(status).toBe(1);
});

test.each([[[]], [['--csv']], [['--json']]])(
  'large cells need no large heap, with the flags %j',
  async (flags) => {
    const sql = `SELECT printf('%.*c', 100000, 'x') || i AS plan FROM (${ENDLESS}) LIMIT 500`;
    const { status } = await cliWith([]).run(['sql', sql, ...flags], {
      NODE_OPTIONS: '--max-old-space-size=40',
    });
    expect(status).toBe(0);
  },
);

test('a table stops at 10,000 rows, and says so', async () => {
  const { stdout, stderr } = await cliWith([]).run(['sql', ENDLESS]);
  expect(stdout).toMatch(/\n10000\n$/);
  expect(stderr).toContain('first 10,000 rows');
});

test.each(['--csv', '--json'])(
  '%s streams an endless result, and ends quietly when the pipe closes',
  async (flag) => {
    const { child, ended } = cliWith([]).start(['sql', ENDLESS, flag]);
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ status: 0, stderr: '' });
  },
);
