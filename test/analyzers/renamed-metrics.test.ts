/** A vendor or a later Spark can rename a metric. The rules on tasks and shuffles must not read that as zero. */
import { expect, test } from 'vitest';
import { replacingText } from '../support/changes.js';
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
].flatMap(([rule, log, metrics]) => metrics.map((metric) => ({ rule, log, metric })));

async function runsOf(log: string, metric: string) {
  const events = await eventsOf(log);
  expect(JSON.stringify(events)).toContain(`"${metric}"`);
  return [events, replacingText(`"${metric}"`, '"renamed"')(events)].map((each) => analyzeEvents(each));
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
