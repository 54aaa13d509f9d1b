import { describe, expect, test } from 'vitest';
import { median, sum } from '../../src/base/statistics.js';
import { MINUTE_MS } from '../../src/base/time-spans.js';
import { editing } from '../support/changes.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { killedOnYarn } from '../support/failing-runs.js';
import * as log from '../support/made-up-log.js';
import { siteOf, wordsOf } from '../support/site.js';
import { partsOfRun } from '../support/wasteful-runs.js';

function listsOf(events) {
  const pipeline = newPipeline();
  const run = analyzeEvents(events, pipeline);
  const { get, json } = siteOf(pipeline.store);
  const list = async (name: string, parameters = '') =>
    (await json(`/runs/${run.runId}/${name}?${parameters}`))[name];
  const ids = async (name: string, parameters = '') =>
    (await list(name, parameters)).shown.map(({ id }) => id);
  return {
    run,
    store: pipeline.store,
    list,
    ids,
    get: (path: string) => get(`/runs/${run.runId}/${path}`),
    json: (path: string) => json(`/runs/${run.runId}/${path}`),
  };
}

describe('the lists of a run', () => {
  const STEPS = [
    { ms: MINUTE_MS },
    { ms: 3 * MINUTE_MS, isWasteful: true },
    { ms: 2 * MINUTE_MS, gapMs: 10 * MINUTE_MS },
  ];

  test('begin with what held most, which the gap before a query is no part of', async () => {
    const { ids, list } = listsOf(partsOfRun(STEPS).flat());
    expect(await ids('queries')).toEqual(['1', '2', '0']);
    expect(await ids('stages')).toEqual([1, 2, 0]);
    expect(await ids('queries', 'sort=start')).toEqual(['0', '1', '2']);
    expect((await list('queries', 'sort=noJob')).shown[0]).toMatchObject({
      id: '2',
      holding: { heldCoreMs: 4 * 2 * MINUTE_MS },
      gapBefore: { core: { noJob: 4 * 10 * MINUTE_MS }, wall: { driver: 10 * MINUTE_MS } },
    });
  });

  test('are searched by id, by line of code, and by all of a long description in any case', async () => {
    const described = editing('queryStart', (event) => {
      if (event.executionId === 0) event.description = `SELECT ${'a, '.repeat(100)} FROM ÜBERWEISUNG_100%`;
    });
    const { ids } = listsOf(described(partsOfRun(STEPS).flat()));
    expect(await ids('queries', 'search=Query 2')).toEqual(['2']);
    expect(await ids('queries', 'search=export.scala')).toEqual(['1']);
    expect(await ids('queries', 'search=überweisung_100%25')).toEqual(['0']);
    expect(await ids('queries', 'search=_%25')).toEqual([]);
    expect(await ids('stages', 'search=stage 1')).toEqual([1]);
  });

  test('have each of 120 queries and stages once, over three pages that lead to each other', async () => {
    const { ids, get } = listsOf(
      partsOfRun(Array.from({ length: 120 }, (_, i) => ({ ms: 1000 * (1 + (i % 7)) }))).flat(),
    );
    for (const name of ['queries', 'stages']) {
      const pages = [await ids(name), await ids(name, 'page=2'), await ids(name, 'page=3')];
      expect(pages.map((page) => page.length)).toEqual([50, 50, 20]);
      expect(new Set(pages.flat()).size).toBe(120);
      expect((await get(`${name}?sort=duration&page=2`)).body).toMatch(
        /sort=duration&#38;page=3|page=3&#38;sort=duration/,
      );
    }
  });

  test('agree with the ledger and with the SQL views', async () => {
    const { run, list, store } = listsOf(await eventsOf('task-retries'));
    const [stages, executors] = [(await list('stages')).shown, (await list('executors')).shown];
    for (const line of ['work', 'tail', 'lost'])
      expect(sum(stages.map(({ holding }) => holding.core[line])), line).toBe(run.ledger.core[line]);
    expect(sum(executors.map(({ heldCoreMs }) => heldCoreMs))).toBe(run.ledger.heldCoreMs);
    expect(sum(executors.map(({ tasks }) => tasks.count))).toBe(run.tasks);
    expect(new Map(stages.map(({ id, taskMs }) => [id, taskMs]))).toEqual(
      store.pairs('SELECT stage_id, sum(core_ms) FROM stages GROUP BY 1'),
    );
  });

  test('sort stages by each figure that they show, and find a stage by its operator', async () => {
    const { list, ids } = listsOf(await eventsOf('skew-full-outer'));
    const figures = {
      duration: 'ms',
      taskTime: 'taskMs',
      shuffleRead: 'shuffleReadBytes',
      shuffleWrite: 'shuffleWriteBytes',
    };
    for (const [sort, figure] of Object.entries(figures)) {
      const values = (await list('stages', `sort=${sort}`)).shown.map((stage) => stage[figure]);
      expect(values, sort).toEqual(values.toSorted((a, b) => b - a));
      expect(values[0], sort).toBeGreaterThan(values.at(-1));
    }
    expect(await ids('stages', 'search=sortmergejoin')).toHaveLength(1);
  });

  test('tell an executor that was lost from one that was given back', async () => {
    const removed = (id: string, reason: string) => ({
      Event: 'SparkListenerExecutorRemoved',
      Timestamp: log.START + 30_000,
      'Executor ID': id,
      'Removed Reason': reason,
    });
    const [first, end] = partsOfRun([{ ms: MINUTE_MS }]);
    const { list, ids, get } = listsOf([
      ...first,
      log.executorAdded('2', 10_000),
      log.executorAdded('3', 0),
      removed('2', 'Executor heartbeat timed out'),
      removed('3', 'Executor killed by driver.'),
      ...end,
    ]);
    expect((await list('executors')).shown).toMatchObject([
      { id: '1', removal: null, heldCoreMs: 4 * 60_000 },
      { id: '3', removal: 'released', heldCoreMs: 4 * 30_000 },
      { id: '2', removal: 'lost', heldCoreMs: 4 * 20_000 },
    ]);
    expect(await ids('executors', 'search=lost')).toEqual(['2']);
    expect(wordsOf((await get('executors/2')).body)).toContain('lost after 30 s');
  });

  test('name what is wrong with an address', async () => {
    const { get } = listsOf(partsOfRun(STEPS).flat());
    for (const [path, status, words] of [
      ['queries?sort=size', 400, 'sort must be one of cost, start'],
      ['stages/first', 400, 'id must be a whole number'],
      ['stages/99', 404, 'no stage 99'],
      ['stages?query=job-9', 404, 'no query job-9'],
      ['executors/99', 404, 'no executor 99'],
      ['findings/abc', 404, 'no open finding abc'],
    ] as const)
      expect(await get(path), path).toEqual({ status, body: expect.stringContaining(words) });
  });
});

test("a stage's page gives the spread of its tasks, and its longest one", async () => {
  const { run, json, store } = listsOf(await eventsOf('skew-full-outer'));
  const { stage } = run.findings[0];
  const durations = store.column<number>(
    'SELECT duration_ms FROM tasks WHERE stage_id = ? ORDER BY 1',
    stage,
  );
  const { spreads, longestTasks, findings } = await json(`stages/${stage}`);

  expect(spreads[0]).toMatchObject({
    metric: 'ms',
    least: durations[0],
    median: median(durations),
    most: durations.at(-1),
  });
  expect(longestTasks[0].ms).toBe(durations.at(-1));
  expect(findings).toMatchObject([{ rule: 'partition-skew' }]);
});

test('a query and the queries inside it lead to each other', async () => {
  const inner = (id: number, from: number, to: number) => [
    { ...log.queryStart(id, from), rootExecutionId: 0 },
    log.jobStart(id, from, [log.stageInfo(id)], { 'spark.sql.execution.id': String(id) }),
    ...log.stageRun(log.stageInfo(id), [from, to], [log.taskEnd(id, from)]),
    log.jobEnd(id, to),
    log.queryEnd(id, to),
  ];
  const { json, get, ids } = listsOf([
    ...log.applicationStart('3.5.5'),
    log.executorAdded('1', 0),
    { ...log.queryStart(0, 0), rootExecutionId: 0 },
    ...inner(1, 0, 1000),
    { ...log.queryStart(2, 1000), rootExecutionId: 2 },
    log.queryEnd(2, 1000),
    ...inner(3, 1000, 4000),
    log.queryEnd(0, 4000),
    log.applicationEnd(4000),
  ]);
  expect((await json('queries/0')).query).toMatchObject({
    outerQuery: null,
    innerQueries: { count: 2, shown: [{ id: '3' }, { id: '1' }] },
  });
  expect(await ids('queries', 'inside=0&sort=start')).toEqual(['1', '3']);
  expect(wordsOf((await get('queries/0')).body)).toContain('2 queries ran inside this one');
  expect(wordsOf((await get('queries/3')).body)).toContain('inside query 0');
});

test("a finding of the application belongs to the query that it names, in the list and on the query's page", async () => {
  const { run, json, list, ids } = listsOf(killedOnYarn());
  const { fingerprint } = run.findings.find(({ rule }) => rule === 'job-failure');
  expect((await list('queries')).shown).toMatchObject([{ id: '0', hasFindings: true }]);
  expect(await ids('queries', `finding=${fingerprint}`)).toEqual(['0']);
  expect((await json('queries/0')).findings).toContainEqual(expect.objectContaining({ fingerprint }));
});

describe('a query whose stage AQE started from a thread of its own, after some planning', () => {
  const stage = {
    ...log.stageInfo(0),
    'Stage Name': '$anonfun$withThreadLocalCaptured$1 at FutureTask.java:266',
    Details: '',
  };
  const startedAt = (description: string) => [
    ...log.applicationStart('3.5.5'),
    log.executorAdded('1', 0),
    { ...log.queryStart(0, 0), description, details: '' },
    log.jobStart(0, 3000, [stage], { 'spark.sql.execution.id': '0' }),
    ...log.stageRun(stage, [3000, 4000], [log.taskEnd(0, 3000)]),
    log.jobEnd(0, 4000),
    log.queryEnd(0, 4000),
  ];

  test("gives the stage the line of the job's code, by which it is found", async () => {
    const { list } = listsOf(startedAt('count at etl.py:7'));
    expect((await list('stages', 'search=etl.py')).shown).toMatchObject([{ callSite: 'count at etl.py:7' }]);
  });

  test("names its action and its planning, and never Spark's closure", async () => {
    const { get } = listsOf(startedAt('saveAsTable at NativeMethodAccessorImpl.java:0'));
    const page = wordsOf((await get('queries/0')).body);
    expect(page).toContain('saveAsTable at');
    expect(page).toContain('3 s passed before the first stage began.');
    expect(page).not.toContain('$anonfun');
  });

  test('claims no end for a log that has none', async () => {
    const { run, store, get } = listsOf(startedAt('count at etl.py:7'));
    const page = wordsOf((await siteOf(store).get(`/runs/${run.runId}`)).body);
    expect(page).toMatch(/The figures may be incomplete. The application's end is missing.*Fix first/);
    expect(page).toContain('Work that the run did not get to is left out.');
    expect(wordsOf((await get('executors/1')).body)).toContain('still there at the latest event');
  });
});
