import { describe, expect, test } from 'vitest';
import { prolonged, recording, widened } from '../../bench/workload.js';
import { sum } from '../../src/base/statistics.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { editing, without } from '../support/changes.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { htmlOf, wordsOf } from '../support/site.js';

const parsed = (envelopes) => envelopes.map((envelope) => JSON.parse(envelope.json()));

function pageOf(events) {
  const pipeline = newPipeline();
  const summary = analyzeEvents(events, pipeline);
  const read = (query?: string) => readRunPage(locateRun(pipeline.store, summary.runId), { query });
  return { summary, store: pipeline.store, read, data: read() };
}

describe("a run's page", () => {
  test('does not call a run healthy when its log is cut off', async () => {
    const events = await eventsOf('coalesce-worked');
    expect(htmlOf(pageOf(events).data)).toContain('No findings.');
    const cutOff = without((event) => event.Event === EVENT.applicationEnd)(events);
    expect(htmlOf(pageOf(cutOff).data)).toContain('No findings in what could be checked.');
  });

  test('draws every task, and is no larger for thirty times as many', async () => {
    const events = await recording('coalesce-aqe-disabled');
    const [few, many] = [1, 30].map((times) => pageOf(parsed(widened(events, times))).data);

    expect(many.details[0].taskSizes.map(({ tasks }) => tasks)).toContain(30 * 200);
    for (const { clusters, tasks } of many.details[0].taskSizes)
      expect(sum(clusters.map((cluster) => cluster.tasks))).toBe(tasks);
    expect(htmlOf(many).length).toBeLessThan(1.2 * htmlOf(few).length);
  });

  test('of many queries charts a few, says so, and charts any other when asked', async () => {
    const { data, read, store } = pageOf(parsed(prolonged(await recording('broadcast-small'), 40)));
    expect([data.queries.count, data.queries.shown.length, data.details.length]).toEqual([40, 30, 4]);
    expect(wordsOf(htmlOf(data))).toContain('These are the 5 costliest of 120 queries.');

    const { id } = store.get<{ id: string }>("SELECT max(query_id) || '' AS id FROM queries");
    expect(read(id).details).toMatchObject([{ id }]);
  });

  test('keeps its counts and its heaviest task when the task rows are pruned', async () => {
    const { data, read, store } = pageOf(await eventsOf('row-giant-string'));
    await pruneLater(store, 15);

    expect(read().tasks).toBe(data.tasks);
    expect(read().details[0].taskSizes).toEqual(
      data.details[0].taskSizes.map((each) => ({ ...each, clusters: [] })),
    );
    expect(htmlOf(read())).toContain('Retention has removed');
  });

  test('shows the time that a stage waited for its first task', async () => {
    const events = await eventsOf('skew-full-outer');
    const waits = (log) => pageOf(log).data.details[0].timeline.stages.map(({ waitedMs }) => waitedMs);
    const usual = waits(events);
    const late = editing('taskEnd', (event) => (event['Task Info']['Launch Time'] += 50))(events);
    expect(waits(late)).toEqual(usual.map((ms) => ms + 50));
  });
});
