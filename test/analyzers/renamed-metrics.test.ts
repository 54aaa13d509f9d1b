/** A vendor or a later Spark can rename a metric. No rule may read that as zero. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replacingText } from '../support/changes.js';
import { newCli } from '../support/cli.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';

const SHUFFLE = ['shuffle bytes written', 'shuffle records written'];
const READ = [
  'local bytes read',
  'remote bytes read',
  'records read',
  'local blocks read',
  'remote blocks read',
];
const ROWS = 'number of output rows';

const CASES = [
  ['partition-skew', 'skew-wrong-side', [...SHUFFLE, ...READ]],
  ['row-skew', 'row-giant-string', [...SHUFFLE, ...READ]],
  ['straggler', 'straggler-multiplying-join', [ROWS]],
  ['coalesce-ineffective', 'coalesce-aqe-disabled', [ROWS]],
  ['spill', 'spill-too-few-partitions', [...SHUFFLE, 'spill size']],
  ['job-failure', 'failure-out-of-memory', [...SHUFFLE, 'data size']],
  ['slow-udf', 'slow-udf', [ROWS, 'time to run Python workers']],
  ['broadcast-oversized', 'broadcast-oversized-parquet', [ROWS, 'size of files read']],
  ['broadcast-oversized', 'broadcast-oversized-hint', ['time to collect', 'time to build']],
  ['broadcast-oversized', 'broadcast-failed-result-size', ['time to broadcast']],
  ['broadcast-demotion', 'broadcast-empty-partitions', ['number of empty partitions']],
  ['small-files', 'small-files', ['number of dynamic part']],
].flatMap(([rule, log, metrics]) => metrics.map((metric) => ({ rule, log, metric })));

const renaming = (metric: string) => replacingText(`"${metric}"`, '"renamed"');

async function runsOf(log: string, metric: string, spark = '4.1') {
  const events = await eventsOf(log, spark);
  expect(JSON.stringify(events)).toContain(`"${metric}"`);
  return [events, renaming(metric)(events)].map((each) => analyzeEvents(each));
}

test.each(CASES)(
  'without $metric, $rule still fires and shows no new zero',
  async ({ rule, log, metric }) => {
    const [before, after] = (await runsOf(log, metric)).map(({ findings }) =>
      findings.find((each) => each.rule === rule),
    );
    const zerosOf = ({ evidence }) => Object.keys(evidence).filter((key) => evidence[key].value === 0);
    expect(zerosOf(after)).toEqual(zerosOf(before));
    expect(JSON.stringify(after)).not.toMatch(/NaN|Infinity|undefined|\b0 (B|rows)|"1k"/);
  },
);

test('without the size of a shuffle in the plan, a spill gets the same advice from the map tasks', async () => {
  const [before, after] = await runsOf('spill-too-few-partitions', 'shuffle bytes written');
  expect(after.findings[0].remedy).toEqual(before.findings[0].remedy);
});

test.each([
  ['coalesce-ineffective', 'coalesce-exploding-join', ROWS],
  ['partition-skew', 'skew-union-branches', 'local bytes read'],
])('%s says that it could not check the healthy %s without "%s"', async (rule, log, metric) => {
  const [, { findings, warnings }] = await runsOf(log, metric);
  expect(findings.filter((finding) => finding.rule === rule)).toEqual([]);
  expect(warnings).toContainEqual(expect.stringMatching(`^Could not check .*${rule}`));
});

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
])('%s cannot be checked without "%s", in %s', async (rule, metric, log, spark) => {
  const [, { warnings }] = await runsOf(log, metric, spark);
  expect(warnings).toContainEqual(expect.stringMatching(`^Could not check .*${rule}.*the log does not give`));
});

test.each([
  ['spill', 'Disk Bytes Spilled', 'spill-too-few-partitions'],
  ['partition-skew', 'Total Records Read', 'skew-below-threshold'],
  ['coalesce-ineffective', 'Shuffle Read Metrics', 'coalesce-aqe-disabled'],
  ['row-skew', 'Shuffle Bytes Written', 'row-giant-string'],
  ['straggler', 'Task Metrics', 'straggler-multiplying-join'],
  ['coalesce-ineffective', 'SparkListenerExecutorAdded', 'coalesce-aqe-disabled'],
])('%s says that it could not check a log without "%s"', async (rule, field, log) => {
  const [before, after] = await runsOf(log, field);
  expect(before.warnings).toEqual([]);
  expect(after.warnings).toContainEqual(expect.stringMatching(`^Could not check .*${rule}`));
});
