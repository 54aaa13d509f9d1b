import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rulesFor } from '../../src/analyzers/rule-config.js';
import { loadConfig } from '../../src/app/config.js';
import { matchesPattern } from '../../src/base/name-pattern.js';
import { newCli } from '../support/cli.js';
import { logPath } from '../support/corpus.js';
import { scratchFolder } from '../support/scratch.js';

function fileOf(text: string) {
  const path = join(scratchFolder(), 'config.yaml');
  writeFileSync(path, text);
  return path;
}

const thresholdsOf = (config, job: string, rule: string) =>
  rulesFor(job, config).find(([{ name }]) => name === rule)?.[1];

test("a job's entry overrides only what it names, over the file's thresholds and then the defaults", async () => {
  const config = await loadConfig(
    fileOf(
      'rules: { row-skew: { minBytes: 64m } }\njobs: [{ match: "etl-*", rules: { row-skew: { bytesFactor: 9 } } }]',
    ),
  );
  expect(thresholdsOf(config, 'etl-orders', 'row-skew')).toEqual({ bytesFactor: 9, minBytes: 64 * 2 ** 20 });
  expect(thresholdsOf(config, 'my-etl-orders', 'row-skew')).toEqual({
    bytesFactor: 3,
    minBytes: 64 * 2 ** 20,
  });
});

test('analyzing a log again under new thresholds withdraws what no longer passes them', async () => {
  const cli = newCli();
  await cli.json(['analyze', logPath('lab-aqe-off')]);
  await cli.json([
    'analyze',
    logPath('lab-aqe-off'),
    '--config',
    fileOf('{"rules": {"coalesce-ineffective": {"minTasks": 100}}}'),
  ]);
  expect(await cli.sql('SELECT * FROM findings')).toEqual([]);
});

test.each(['', '# nothing yet\n', '\ufeffrules: {}\r\njobs: []\r\n'])(
  'the file %j gives the defaults',
  async (text) => {
    expect(await loadConfig(fileOf(text))).toEqual(await loadConfig(undefined));
  },
);

test.each([
  ['rules: { row-skw: {} }', 'rules["row-skw"]: there is no such key'],
  ['rules: { row-skew: { minBytes: lots } }', 'rules["row-skew"].minBytes: expected a size'],
  [
    'jobs: [{ match: a, rules: { replan-overhead: { minShare: -1 } } }]',
    'jobs[0].rules["replan-overhead"].minShare',
  ],
  ['rules:\n\trow-skew: {}', 'line 2, column 1: tab as indent'],
  ['jobs: [{ match: *-daily }]', 'starts with * or # needs quotes'],
])('%j is refused by name', async (text, message) => {
  await expect(loadConfig(fileOf(text))).rejects.toThrow(message);
});

test('every example in the manual is valid', async () => {
  const manual = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');
  const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map((match) => match[1]);
  expect(examples).not.toEqual([]);
  for (const example of examples) await loadConfig(fileOf(example));
});

test.each([
  ['a*c', 'abc', true],
  ['a*c', 'abcd', false],
  ['*', '', true],
  ['ab*ba', 'aba', false],
  ['a.c', 'abc', false],
])('the pattern %s against %s is %s', (pattern, name, matches) => {
  expect(matchesPattern(pattern, name)).toBe(matches);
});
