import { expect, test } from 'vitest';
import { compareResults } from '../../../src/jobs/verify/compare/rows.js';

const result = (types: string[], rows) => ({ columns: types.map((_, i) => `c${i}`), types, rows, plan: '' });
const compare = (types: string[], before, after) =>
  compareResults([result(types, before)], [result(types, after)])[0];

test('the order of rows does not count, and their number does', () => {
  expect(compare(['int'], [[1], [2], [2]], [[2], [1], [2]]).status).toBe('equal');
  expect(compare(['int'], [[1], [2], [2]], [[2], [1], [1]])).toMatchObject({
    status: 'different',
    onlyBefore: [[2]],
    onlyAfter: [[1]],
  });
});

test('rows with the same totals in every column still differ', () => {
  expect(
    compare(
      ['string', 'int'],
      [
        ['a', 1],
        ['b', 2],
      ],
      [
        ['a', 2],
        ['b', 1],
      ],
    ).status,
  ).toBe('different');
});

test.each([
  ['double', 0.1 + 0.2, 0.3, 'close'],
  ['double', 0.3000001, 0.3, 'different'],
  ['double', 1e15 + 1, 1e15, 'close'],
  ['double', null, 0, 'different'],
  ['bigint', 1e15 + 1, 1e15, 'different'],
  ['array<double>', [1, 0.1 + 0.2], [1, 0.3], 'close'],
  ['struct<n:bigint,x:double>', [1e15 + 1, 0.3], [1e15, 0.3], 'different'],
  ['string', 'null', null, 'different'],
])('as %s, %j against %j is %s', (type, before, after, status) => {
  expect(compare([type], [[before]], [[after]]).status).toBe(status);
});

test('rounding differences are accepted only between rows whose other columns are equal', () => {
  const before = [
    ['a', 0.1 + 0.2],
    ['b', 0.7 + 0.1],
  ];
  expect(
    compare(['string', 'double'], before, [
      ['b', 0.8],
      ['a', 0.3],
    ]).status,
  ).toBe('close');
  expect(
    compare(['string', 'double'], before, [
      ['a', 0.8],
      ['b', 0.3],
    ]).status,
  ).toBe('different');
});

test('a result that one side lacks is a difference, even if it is empty', () => {
  expect(compareResults([result(['int'], [])], [])).toMatchObject([{ status: 'different', rowsAfter: null }]);
  expect(compareResults([], [result(['int'], [])])).toMatchObject([
    { status: 'different', rowsBefore: null },
  ]);
});

test.each([
  [['a', 'b'], ['decimal(30,2)', 'bigint'], 'equal'],
  [['a', 'sum(n)'], ['decimal(9,2)', 'int'], 'equal'],
  [['b', 'a'], ['decimal(9,2)', 'int'], 'different'],
  [['a', 'b'], ['string', 'int'], 'different'],
])('the same values in the columns %j of %j are %s', (columns, types, status) => {
  const before = { ...result(['decimal(9,2)', 'int'], [['1.50', 2]]), columns: ['a', 'b'] };
  expect(compareResults([before], [{ ...before, columns, types }])[0].status).toBe(status);
});
