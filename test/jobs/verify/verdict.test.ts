import { expect, test } from 'vitest';
import { findingChangesOf, speedOf } from '../../../src/jobs/verify/verdict.js';

test.each([
  [[1000, 1010, 1020], [500, 510, 520], 'faster'],
  [[500, 510, 520], [1000, 1010, 1020], 'slower'],
  [[1000, 1010, 1600], [500, 510, 520], 'unclear'],
  [[1000, 1000, 1000], [1000, 1000, 1000], 'unclear'],
  [[1000, 1010], [5, 6], 'untimed'],
])('times of %j and then %j are %s', (before, after, speed) => {
  expect(speedOf(before, after)).toBe(speed);
});

const finding = (name: string) => ({ rule: name, fingerprint: name });
const runs = (...seen: string[]) =>
  seen.map((names) => ({ findings: [...names].map(finding), uncheckedRules: [] }));
const changes = (before, after) =>
  findingChangesOf(before[0].findings, before, after).map(
    (change) => `${change.finding.rule} ${change.status}`,
  );

test('a finding that comes and goes is judged by the majority of the runs', () => {
  expect(changes(runs('ab', 'abc', 'ab'), runs('abcde', 'bcd', 'c'))).toEqual([
    'a cured',
    'b remains',
    'd new',
  ]);
});

test('a finding is not cured where its rule could not check', () => {
  expect(changes(runs('a'), [{ findings: [], uncheckedRules: ['a'] }])).toEqual(['a unchecked']);
});
