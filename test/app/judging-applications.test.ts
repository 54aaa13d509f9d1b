/** The path of an application's verdict, from its events to its alerts, with a rule made for the test. */
import { describe, expect, test } from 'vitest';
import { recorded } from '../../src/analyzers/needs.js';
import { applicationRule } from '../../src/analyzers/rule.js';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { reviewPostponedRuns } from '../../src/app/watch/postponed-reviews.js';
import { recordOf } from '../../src/app/watch/publish-findings.js';
import { sum } from '../../src/base/statistics.js';
import { HOUR_MS } from '../../src/base/time-spans.js';
import { Store } from '../../src/history/store.js';
import { noteArrival } from '../../src/history/stream/arrivals.js';
import { markAllStale } from '../../src/history/stream/log-progress.js';
import { unpublishedFindings } from '../../src/history/stream/unpublished-findings.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { renderRun } from '../../src/report/terminal/run.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { fakeClock } from '../alerts/fake-clock.js';
import { analyzeEvents, envelopesOf } from '../support/corpus.js';
import * as log from '../support/made-up-log.js';
import { pruneLater } from '../support/pruning.js';
import { rerun } from '../support/runs.js';
import { htmlOf } from '../support/site.js';

const SUMMARY = 'An executor ran no task.';

const KEPT_TASKS = {
  essential: true,
  lack: ({ stageAttempts }) => (stageAttempts.every(({ tasks }) => tasks) ? undefined : 'the tasks are gone'),
};

function service({ standsIfSlower = true } = {}) {
  const tasksRead = [];
  const unusedExecutor = applicationRule({
    name: 'unused-executor',
    description: 'An executor that runs no task',
    causes: [null],
    needs: [recorded('executors', 'the executors'), KEPT_TASKS],
    thresholds: {},
    check({ executors, stageAttempts, span }) {
      const used = stageAttempts.flatMap(({ tasks }) => Array.from(tasks, ({ executorId }) => executorId));
      tasksRead.push(used.length);
      if (used.length === 0 || executors.every(({ id }) => used.includes(id))) return [];
      const changes = [{ kind: 'cores', ...span, atMost: 4 }];
      return [
        {
          cause: null,
          stage: null,
          summary: SUMMARY,
          place: { node: null, keys: [], tables: [], callSite: null },
          evidence: {},
          impact: { kind: 'saving', changes, upperBound: false, standsIfSlower },
          remedy: { text: 'Ask for one executor less.' },
        },
      ];
    },
  });
  const [clock, posted] = [fakeClock(), []];
  const channel = terminalChannel((message) => posted.push(message));
  const pipeline = new Pipeline(Store.open(':memory:'), channel, undefined, [], clock, [unusedExecutor]);
  return { pipeline, store: pipeline.store, clock, posted, tasksRead };
}

/** A job of one stage, whose tasks all run on one executor. */
function job(id: number, { executor = '1', tasks = 1, error = undefined } = {}) {
  const [stage, ms] = [log.stageInfo(id, { tasks }), 1000 * id];
  const ends = Array.from({ length: tasks }, (_, index) =>
    log.taskEnd(id * tasks + index, ms, { Index: index, 'Executor ID': executor }),
  );
  return [
    log.jobStart(id, ms, [stage]),
    ...log.stageRun(stage, [ms, ms + 1000], ends),
    log.jobEnd(id, ms + 1000, error),
  ];
}

const START = [...log.applicationStart('4.1.2'), log.executorAdded('1', 0), log.executorAdded('2', 0)];
const END = log.applicationEnd(2 * HOUR_MS);
const WASTEFUL = [...START, ...job(0), END];
const BOTH_USED = [...START, ...job(0), ...job(1, { executor: '2' })];

const withoutExecutors = (events) => events.filter(({ Event }) => Event !== EVENT.executorAdded);

/** Each part's events, as the batches of one run. */
function batchesFor(parts) {
  const envelopes = envelopesOf(parts.flat());
  return parts.map((part) => batchesOf(envelopes.splice(0, part.length), false));
}

test("an application's finding has no query, and shows in the summary, the views, the findings topic, the page and an alert", async () => {
  const { pipeline, store, posted } = service();
  const run = analyzeEvents(WASTEFUL, pipeline);
  await pipeline.alerts.drain();

  expect(run.findings).toMatchObject([{ rule: 'unused-executor', query: null, severity: 'warning' }]);
  expect(store.all('SELECT query_id, summary FROM findings')).toEqual([{ query_id: null, summary: SUMMARY }]);
  expect(unpublishedFindings(store, 10).map((finding) => recordOf(finding).key)).toEqual([
    `${run.runId}/application/${run.findings[0].fingerprint}`,
  ]);
  const page = readRunPage(locateRun(store, run.runId));
  expect(page).toMatchObject({ wastedCoreMs: 4 * 2 * HOUR_MS, queries: { count: 1 } });
  for (const text of [renderRun(run), htmlOf(page), JSON.stringify(posted)]) expect(text).toContain(SUMMARY);
});

test('a finding is withdrawn when later events disprove it', () => {
  const { pipeline, store } = service();
  const counts = batchesFor([[...START, ...job(0)], job(1, { executor: '2' })]).map((batches) => {
    pipeline.ingestLive(batches);
    return pipeline.summaryOf(batches[0]).findings.length;
  });
  expect(counts).toEqual([1, 0]);
  expect(store.all('SELECT status, revision FROM sw_findings')).toEqual([
    { status: 'withdrawn', revision: 2 },
  ]);
});

test('an application is not judged again until it has new events', () => {
  const { pipeline, tasksRead } = service();
  const { runId, id } = analyzeEvents(WASTEFUL, pipeline);
  pipeline.review({ runId, appId: id, backfill: true });
  expect(tasksRead).toHaveLength(1);
});

test('a run whose facts a rule lacks is not called clean', () => {
  const run = analyzeEvents(withoutExecutors(WASTEFUL), service().pipeline);
  expect(run).toMatchObject({
    unchecked: 1,
    warnings: [
      'Could not check unused-executor in the application: the history does not hold the executors.',
    ],
  });
});

test('a finding outlasts the tasks that it was made from', async () => {
  const { pipeline, store } = service();
  const { runId, id, findings } = analyzeEvents(WASTEFUL, pipeline);
  await pruneLater(store, 15);
  markAllStale(locateRun(store, runId));
  pipeline.review({ runId, appId: id, backfill: true });
  expect(pipeline.summaryOf({ runId, appId: id })).toMatchObject({ findings, unchecked: 1 });
});

describe("an application's alert", () => {
  async function resolutionsAfter(events) {
    const { pipeline, posted } = service();
    for (const [day, run] of [WASTEFUL, events].entries()) {
      analyzeEvents(rerun(run, { job: 'billing', at: `2027-01-1${day}` }), pipeline);
      await pipeline.alerts.drain();
    }
    return posted.filter(({ kind }) => kind === 'resolved').map(({ lines }) => lines.join('\n'));
  }

  test('is resolved by a later run without the problem', async () => {
    expect(await resolutionsAfter([...BOTH_USED, log.applicationEnd(HOUR_MS)])).toEqual([
      expect.stringMatching(/^The job ran without the problem.*\nRun time: 2 h → 60 min.*Tasks: 1 → 2/s),
    ]);
  });

  test.each([
    ['has the problem too', WASTEFUL],
    ['did no work', [...START, END]],
    ['has not ended', BOTH_USED],
    ['ended with a failed job', [...BOTH_USED, ...job(2, { error: 'Boom' }), END]],
    ['ended with an exit code', [...BOTH_USED, { ...END, ExitCode: 1 }]],
    ['could not be checked', withoutExecutors([...BOTH_USED, END])],
  ])('is not resolved by a run that %s', async (_, events) => {
    expect(await resolutionsAfter(events)).toEqual([]);
  });
});

test('a finding is withdrawn once its fix replays slower', () => {
  const { pipeline } = service({ standsIfSlower: false });
  const found = batchesFor([[...START, ...job(0)], job(1, { tasks: 50 })]).map((batch) => {
    pipeline.ingestLive(batch);
    return pipeline.summaryOf(batch[0]).findings.length;
  });
  expect(found).toEqual([1, 0]);
});

describe('a large application that sends a job every second', () => {
  const TASKS = 50;

  async function streamed(jobs: number, lastExecutor = '1') {
    const world = service();
    const parts = Array.from({ length: jobs }, (_, id) =>
      job(id, { tasks: TASKS, executor: id === jobs - 1 ? lastExecutor : '1' }),
    );
    const [start, ...batches] = batchesFor([START, ...parts, [END]]);
    const end = batches.pop();
    world.pipeline.ingestLive(start);
    noteArrival(locateRun(world.store, start[0].runId), {
      topic: 'events',
      partition: 0,
      sequenceNumbers: [],
      backfill: false,
    });
    for (const batch of batches) {
      await world.clock.sleep(1000);
      await reviewPostponedRuns(world.pipeline, 'events', world.clock.now());
      world.pipeline.ingestLive(batch);
    }
    return { ...world, end, found: () => world.pipeline.summaryOf(start[0]).findings.length };
  }

  test('has each task read a bounded number of times, however long it runs', async () => {
    const JOBS = 300;
    const { tasksRead } = await streamed(JOBS);
    // Judging it at every job would read each task 150 times.
    expect(sum(tasksRead) / (JOBS * TASKS)).toBeLessThan(15);
  });

  test('is judged when its pause is over, or at its end', async () => {
    const [paused, ending] = [await streamed(30, '2'), await streamed(30, '2')];
    expect([paused.found(), ending.found()]).toEqual([1, 1]);
    await reviewPostponedRuns(paused.pipeline, 'events', paused.clock.now() + 60_000);
    ending.pipeline.ingestLive(ending.end);
    expect([paused.found(), ending.found()]).toEqual([0, 0]);
  });
});
