import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsOf } from '../support/corpus.js';
import { cliWith } from '../support/runs.js';

const EVENTS = await eventsOf('row-giant-string');

test('report writes a file named for the run, replaces it the next time, and can print it instead', async () => {
  const cli = cliWith([EVENTS]);
  const [{ runId, id }] = cli.runs;
  const file = `shufflewatch-${runId}.html`;

  expect(await cli.run(['report', runId])).toEqual({ status: 0, stdout: `${file}\n`, stderr: '' });
  expect(await cli.json(['report', id])).toEqual({ runId, file });
  const { stdout } = await cli.run(['report', runId, '--out', '-']);
  expect(stdout).toContain('row-skew');
  expect(stdout.trim()).toBe(readFileSync(join(cli.folder, file), 'utf8'));
});

test('report overwrites no other file, and names what is wrong', async () => {
  const cli = cliWith([EVENTS]);
  const [{ runId }] = cli.runs;
  const history = readFileSync(cli.db);

  for (const [args, cause] of [
    [[runId, '--out', 'shufflewatch.db'], 'is not a report'],
    [[runId, '--out', 'missing/run.html'], 'Cannot write missing/run.html'],
    [[runId, '--query', '999'], 'no query 999'],
  ] as const)
    expect(await cli.run(['report', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(readFileSync(cli.db).equals(history)).toBe(true);
});
