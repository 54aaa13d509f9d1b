/** What the log does not say is null in JSON and "unknown" in text. It is never 0, and never the base of a ratio. */
import { describe, expect, test } from 'vitest';
import { renderDetails } from '../../src/report/terminal/run-details.js';
import { renderComparison } from '../../src/report/terminal/run-diff.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunComparison } from '../../src/views/runs/comparison.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { readRunSummary } from '../../src/views/runs/summary.js';
import { editing, replacingText, without } from '../support/changes.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { htmlOf } from '../support/site.js';

async function stored(...changes) {
  const events = changes.reduce((changed, change) => change(changed), await eventsOf('skew-below-threshold'));
  const pipeline = newPipeline();
  return locateRun(pipeline.store, analyzeEvents(events, pipeline).runId);
}

describe('a log without task events', async () => {
  const run = await stored(without(({ Event }) => Event === EVENT.taskEnd));

  test('has no core time and no waits on its page', () => {
    const { coreMs, details } = readRunPage(run);
    expect(coreMs).toBeNull();
    expect(details[0].timeline.stages.map(({ waitedMs }) => waitedMs)).toEqual([null, null, null, null]);
  });

  test('has an unknown core time in the terminal, and no claim that it read nothing', async () => {
    const details = renderDetails(readRunDetails(run, 20));
    expect(details).toContain('core time unknown');
    expect(details).not.toMatch(/\b0 ms/);

    const diff = renderComparison(readRunComparison(await stored(), run), 20);
    expect(diff).toMatch(/Task time +10.5 s → unknown/);
    expect(diff).toMatch(/Input +420,011 rows → unknown/);
    expect(diff).not.toMatch(/\b0 ms|(rows|iB) → none/);
  });
});

test('a shuffle whose metrics have other names has no size and no count of partitions read', async () => {
  const page = readRunPage(
    await stored(
      replacingText('shuffle bytes written', 'bytes out'),
      replacingText('number of partitions', 'partition count'),
    ),
  );
  const absent = { partitionsBefore: 32, change: 'coalesced', bytes: null, partitionsAfter: null };
  expect(page.details[0].shuffles.shown).toMatchObject([absent, absent, absent]);
  expect(htmlOf(page)).not.toContain('× 0 B');
});

test('task sizes are not charted against a median of zero bytes', async () => {
  const zeroed = (events) =>
    JSON.parse(JSON.stringify(events), (key, value) =>
      /^(Shuffle Bytes Written|(Local|Remote) Bytes Read)$/.test(key) && value < 10e6 ? 0 : value,
    );
  const page = readRunPage(await stored(zeroed));
  expect(page.details[0].taskSizes).toEqual([]);
  expect(htmlOf(page)).not.toMatch(/Infinity|NaN/);
});

test('task sizes are not charted where a cache hid the bytes of one task', async () => {
  const withInput = (bytesOf) =>
    editing('taskEnd', ({ 'Task Info': { Index }, 'Task Metrics': metrics }) => {
      metrics['Input Metrics'] = { 'Bytes Read': bytesOf(Index), 'Records Read': 1000 };
    });
  const chartedFlows = async (bytesOf) =>
    readRunPage(await stored(withInput(bytesOf))).details[0].taskSizes.map(({ flow }) => flow);
  expect(await chartedFlows((index) => [1e9, 1000][index] ?? 1000)).toContain('input');
  expect(await chartedFlows((index) => [1e9, 0][index] ?? 1000)).not.toContain('input');
});

describe('a task metric that the log lacks', () => {
  const SIZES = ['inputBytes', 'inputRecords', 'shuffleReadBytes', 'shuffleWriteBytes', 'spillDiskBytes'];
  const renaming = (field: string) => replacingText(`"${field}"`, '"Renamed"');

  test.each([
    ['Bytes Read', ['inputBytes']],
    ['Input Metrics', ['inputBytes', 'inputRecords']],
    ['Shuffle Read Metrics', ['shuffleReadBytes']],
    ['Shuffle Bytes Written', ['shuffleWriteBytes']],
    ['Shuffle Records Written', ['shuffleWriteBytes']],
    ['Disk Bytes Spilled', ['spillDiskBytes']],
  ])('without "%s", a stage has null for %s', async (field, expected) => {
    const stages = readRunDetails(await stored(renaming(field)), 20).queries.flatMap(({ stages }) => stages);
    expect(stages.map((stage) => SIZES.filter((size) => stage[size] === null))).toEqual(
      Array(4).fill(expected),
    );
  });

  test('is unknown in a diff, and is no change to the query', async () => {
    const comparison = readRunComparison(await stored(), await stored(renaming('Input Metrics')));
    expect(comparison.queries.at(-1).after).toMatchObject({ inputBytes: null, inputRecords: null });
    const diff = renderComparison(comparison, 20);
    expect(diff).toMatch(/Input +420,011 rows → unknown/);
    expect(diff).not.toMatch(/^Query /m);
  });
});

test("a run's count of tasks outlasts the retention of its task rows", async () => {
  const run = await stored();
  await pruneLater(run.store, 15);
  expect(run.store.get('SELECT count(*) AS tasks FROM tasks')).toEqual({ tasks: 0 });
  expect(readRunSummary(run).tasks).toBe(28);
});
