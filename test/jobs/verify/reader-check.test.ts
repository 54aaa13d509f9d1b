import { expect, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../../src/app/config.js';
import { runTrial } from '../../../src/jobs/verify/run/trial.js';
import { editingTasks } from '../../support/changes.js';
import { envelopesOf, eventsOf } from '../../support/corpus.js';

/** Runs a trial on an engine that plays back a recording of Spark. */
function replay(events) {
  const run = (_job, _settings, [sink]) => {
    sink.write(envelopesOf(events));
    return Promise.resolve({ results: [], ms: 0 });
  };
  return runTrial({ run }, { name: 'job', sql: '' }, {}, DEFAULT_CONFIG);
}

test.each([
  'lab-coalesce',
  'skew-split-well',
  'plan-smj-to-bhj',
  'plan-rebalance-skew',
  'plan-exchange-reuse',
  'skew-hidden-by-map-status',
])("Spark's readers agree with its tasks in %s", async (name) => {
  const { measures, disagreements } = await replay(await eventsOf(name));
  expect(measures.readersChecked).toBeGreaterThan(0);
  expect(disagreements).toEqual([]);
});

test('tasks that read other bytes than the plan says are a disagreement', async () => {
  const doubled = editingTasks(2, (metrics) => (metrics['Shuffle Read Metrics']['Local Bytes Read'] *= 2));
  const { disagreements } = await replay(doubled(await eventsOf('lab-coalesce')));
  expect(disagreements).toEqual([
    expect.stringMatching(/^In stage 2, the plan reads .*, but the tasks read /),
  ]);
});

test('more tasks than the plan has partitions are a disagreement', async () => {
  const events = await eventsOf('lab-coalesce');
  const at = events.findLastIndex((event) => event.Event === 'SparkListenerTaskEnd');
  const extra = structuredClone(events[at]);
  Object.assign(extra['Task Info'], { 'Task ID': 99, Index: 1, 'Partition ID': 1 });
  const { disagreements } = await replay(events.toSpliced(at, 0, extra));
  expect(disagreements).toEqual(['In stage 2, the plan reads 1 partition, but 2 tasks ended.']);
});
