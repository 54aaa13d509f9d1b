/** A vendor or a new Spark release can rename a metric. A rule must then never take it for 0, and so for health. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editing, replacingText } from '../support/changes.js';
import { newCli } from '../support/cli.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';

const renaming = (metric: string) => replacingText(`"name":"${metric}"`, `"name":"${metric} v2"`);

async function runWithout(metric: string, recording: string, spark = '4.1') {
  const events = await eventsOf(recording, spark);
  const renamed = renaming(metric)(events);
  expect(JSON.stringify(renamed).includes(`${metric} v2`)).toBe(true);
  return analyzeEvents(renamed);
}

test('the report on an oversized broadcast whose "data size" is renamed says that it could not be checked', async () => {
  const cli = newCli();
  const events = renaming('data size')(await eventsOf('broadcast-oversized-parquet'));
  writeFileSync(join(cli.folder, 'log'), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  const { stdout } = await cli.run(['analyze', 'log']);
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'Could not check broadcast-oversized in 1 query: the log does not give the size of a broadcast.',
  );
});

test.each([
  ['broadcast-demotion', 'data size', 'broadcast-demoted-size', '4.1'],
  ['broadcast-demotion', 'data size', 'broadcast-empty-partitions', '4.1'],
  ['broadcast-demotion', 'shuffle records written', 'broadcast-empty-partitions', '3.5'],
  ['missed-broadcast', 'data size', 'missed-broadcast', '4.1'],
  ['small-files', 'number of files read', 'small-files', '4.1'],
  ['small-files', 'size of files read', 'small-files', '4.1'],
  ['small-files', 'number of written files', 'small-files', '4.1'],
  ['small-files', 'written output', 'small-files', '4.1'],
  ['small-files', 'number of dynamic part', 'scan-unpruned', '4.1'],
  ['small-files', 'number of partitions read', 'scan-unpruned', '4.1'],
  ['excessive-scan', 'number of partitions read', 'scan-unpruned', '4.1'],
  ['excessive-scan', 'size of files read', 'scan-unpruned', '4.1'],
  ['excessive-scan', 'number of output rows', 'scan-unpruned', '4.1'],
])('%s cannot be checked without "%s", in %s', async (rule, metric, recording, spark) => {
  const { warnings } = await runWithout(metric, recording, spark);
  expect(warnings).toContainEqual(expect.stringMatching(`^Could not check .*${rule}.*the log does not give`));
});

test.each([
  ['broadcast-oversized', 'number of output rows', 'broadcast-oversized-parquet'],
  ['broadcast-oversized', 'size of files read', 'broadcast-oversized-parquet'],
  ['broadcast-oversized', 'time to collect', 'broadcast-oversized-hint'],
  ['broadcast-oversized', 'time to build', 'broadcast-oversized-hint'],
  ['broadcast-oversized', 'time to broadcast', 'broadcast-failed-result-size'],
  ['broadcast-demotion', 'number of empty partitions', 'broadcast-empty-partitions'],
  ['small-files', 'number of dynamic part', 'small-files'],
])('%s still fires without "%s", in %s, and shows no figure of 0', async (name, metric, recording) => {
  const findings = (await runWithout(metric, recording)).findings.filter(({ rule }) => rule === name);
  expect(findings).not.toEqual([]);
  for (const { summary, evidence } of findings) {
    expect(summary).not.toMatch(/\b0 (B|ms|rows)|undefined|NaN/);
    expect(Object.values(evidence).filter(({ value }) => value === 0)).toEqual([]);
  }
});

test("a scan is judged by the files that an earlier action listed, as Spark reports a DataFrame's files once", async () => {
  const events = await eventsOf('small-files');
  const [, writing, reading] = events
    .filter(({ Event }) => Event.endsWith('SQLExecutionStart'))
    .map(({ executionId }) => executionId)
    .slice(-3);
  const listedEarlier = editing('driverMetrics', (event) => {
    if (event.executionId === reading) event.executionId = writing;
  });
  const { findings, warnings } = analyzeEvents(listedEarlier(events));
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: 'small-files', cause: 'read', query: reading }),
  );
  expect(warnings).toEqual([]);
});
