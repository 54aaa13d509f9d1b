import { describe, expect, test } from 'vitest';
import { closeBooks } from '../../src/app/books.js';
import { sum } from '../../src/base/statistics.js';
import { MEDIUM_RUN, SMALL_RUN } from '../../src/history/ledger/core-charts.js';
import { readLedger } from '../../src/history/ledger/ledgers.js';
import { recordEvents } from '../../src/history/record/index.js';
import { Store } from '../../src/history/store.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { MOST_TO_CHART, readCores } from '../../src/views/run-page/cores.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { readSimulation } from '../../src/views/runs/simulation.js';
import { CORE_TIMELINE } from '../../src/views/schemas/pages/core-timeline.js';
import { SIMULATION } from '../../src/views/schemas/simulation.js';
import { analyzeEvents, envelopesOf, eventsOf, newPipeline } from '../support/corpus.js';
import { loopLog } from '../support/loop-log.js';
import { clusterLog, START } from '../support/made-up-log.js';
import { pruneLater } from '../support/pruning.js';
import { copyOfFixture } from '../support/stored-histories.js';

const LARGE = { queries: 2, tasks: SMALL_RUN / 2 };

function stored(events, pipeline = newPipeline()) {
  return locateRun(pipeline.store, analyzeEvents(events, pipeline).runId);
}
const storedCharts = ({ store }) => store.all('SELECT 1 FROM sw_core_charts').length;

function expectToAgree(run) {
  const { timeline, simulation } = readCores(run);
  const { heldCoreMs, core } = readLedger(run).ledger;
  expect(sum(CORE_TIMELINE.parse(timeline).areas.heldCoreMs)).toBe(heldCoreMs);
  expect(sum(timeline.areas.busyCoreMs)).toBeCloseTo(core.lost + core.overhead + core.work, -1.2);
  expect(SIMULATION.parse(simulation)).toEqual(readSimulation(run));
}

describe('a small run', () => {
  test.each([
    ['that lost an executor', () => clusterLog()],
    ['whose log is cut short', async () => (await eventsOf('skew-window')).slice(0, -12)],
  ])('%s stores no chart, and its charts agree with its ledger and with `simulate`', async (_, events) => {
    const run = stored(await events());
    expect(storedCharts(run)).toBe(0);
    expectToAgree(run);
  });

  test('marks the query that a finding names, and keeps its charts when its tasks are pruned', async () => {
    const pipeline = newPipeline();
    const { runId, findings } = analyzeEvents(await eventsOf('skew-window'), pipeline);
    const run = locateRun(pipeline.store, runId);
    const charts = readCores(run);
    const marked = charts.timeline.queries.lanes.flat().filter(({ hasFindings }) => hasFindings);
    expect(marked).toMatchObject([{ id: String(findings[0].query) }]);
    await pruneLater(pipeline.store, 20);
    expect(readCores(run)).toEqual(charts);
  });
});

describe('a large run', () => {
  test('stores the charts that its page would work out, and does without them only if it is very large', () => {
    const run = stored(loopLog(LARGE));
    expect(storedCharts(run)).toBe(1);
    expectToAgree(run);
    const charts = readCores(run);
    run.store.run('DELETE FROM sw_core_charts');
    expect(readCores(run)).toEqual(charts);

    run.store.run('UPDATE sw_stages SET planned_tasks = ? WHERE stage_id = 0', MEDIUM_RUN);
    expect(readCores(run)).toMatchObject({ timeline: { ms: charts.timeline.ms }, simulation: null });
    run.store.run('UPDATE sw_stages SET planned_tasks = ? WHERE stage_id = 0', MOST_TO_CHART);
    expect(readCores(run)).toEqual({ timeline: null, simulation: null });
  });

  test('that is live is charted on request, then stores only its timeline, and is replayed at its end', () => {
    const pipeline = newPipeline();
    const envelopes = envelopesOf(loopLog(LARGE));
    const send = (from: number, to?: number) =>
      pipeline.ingestLive(batchesOf(envelopes.slice(from, to), false));
    send(0, -2);
    const run = locateRun(pipeline.store, envelopes[0].runId);
    expect(storedCharts(run)).toBe(0);
    expectToAgree(run);

    const grow = (tasks: number) =>
      run.store.run('UPDATE sw_stages SET planned_tasks = planned_tasks + ?', tasks);
    grow(MEDIUM_RUN);
    send(-2, -1);
    expect(storedCharts(run)).toBe(1);
    expect(readCores(run)).toMatchObject({ timeline: { isBehind: false }, simulation: null });
    grow(-MEDIUM_RUN);
    send(-1);
    expectToAgree(run);
  });

  test('says that its timeline is behind, and withholds its curve, once later events are stored', () => {
    const events = loopLog(LARGE);
    const run = stored(events.slice(0, -1));
    expect(readCores(run).simulation.enough).not.toBeNull();
    recordEvents(run.store, batchesOf(envelopesOf(events).slice(-1), false)[0]);
    expect(readCores(run)).toMatchObject({ timeline: { isBehind: true }, simulation: null });
  });
});

describe('a run whose books were closed', () => {
  const live = (queries: number) => loopLog({ queries, failing: [1], ends: false });

  test.each([
    ['between two queries', 8500],
    ['inside a stage', 9500],
  ])('%s has the timeline of the whole run, and the refusal of `simulate`', (_, at) => {
    const pipeline = newPipeline();
    const run = stored(live(6), pipeline);
    closeBooks(run, START + 5100);
    closeBooks(run, START + at);
    expectToAgree(run);

    stored(live(20), pipeline);
    expectToAgree(run);
    const { timeline, simulation } = readCores(run);
    const { gaps, queries, ...whole } = readCores(stored(live(20))).timeline;
    expect(timeline).toMatchObject({ ...whole, gaps: { ms: gaps.ms } });
    // The rules see only the open part, so their findings can name other queries.
    const named = run.store.column<number>('SELECT query_id FROM findings').map(String);
    expect(timeline.queries.lanes).toEqual(
      queries.lanes.map((lane) => lane.map((query) => ({ ...query, hasFindings: named.includes(query.id) }))),
    );
    expect(simulation.cannotModel).toContain('only its latest stages');
  });

  test('without a timeline says that it has only the rest', () => {
    const run = stored(live(6));
    closeBooks(run, START + 8500);
    run.store.run('DELETE FROM sw_core_charts');
    expect(readCores(run).timeline).toMatchObject({ isPartial: true, ms: 3700 });
  });
});

test('the runs that an older release stored are charted on request', () => {
  Store.reading(copyOfFixture('format-8.db.zstd'), (store) => {
    const runs = store.column('SELECT run FROM sw_runs').map((run) => ({ store, run }));
    expect(runs.length).toBeGreaterThan(0);
    for (const run of runs) {
      const { timeline, simulation } = readCores(run);
      expect(sum(CORE_TIMELINE.parse(timeline).areas.heldCoreMs)).toBe(simulation.measured.heldCoreMs);
      expect(simulation).toEqual(readSimulation(run));
    }
  });
});
