import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { WHOLE_APPLICATION } from '../../src/analyzers/findings/place.js';
import { queryRule } from '../../src/analyzers/rule.js';
import { jobFailure } from '../../src/analyzers/rules/failure/job-failure.js';
import { terminalChannel } from '../../src/app/channels.js';
import { DEFAULT_CONFIG } from '../../src/app/config.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { failures as failuresRoute } from '../../src/app/server/pages/failures.js';
import { Store } from '../../src/history/store.js';
import { failedAttempts } from '../../src/report/html/failures/attempts.js';
import { errorText } from '../../src/report/html/failures/error.js';
import { allFailures } from '../../src/report/html/failures/list.js';
import { failureSummary } from '../../src/report/html/failures/summary.js';
import { html } from '../../src/report/html/html.js';
import { Links } from '../../src/report/html/links.js';
import { reportPage } from '../../src/report/html/pages/report.js';
import { runPage } from '../../src/report/html/pages/run.js';
import { verdictCard } from '../../src/report/html/run/verdict.js';
import { RunLinks } from '../../src/report/html/run-links.js';
import { renderDetails } from '../../src/report/terminal/run-details.js';
import { lastAttemptOf } from '../../src/spark/events/failed-tasks.js';
import { readFailedAttempts } from '../../src/views/failures/attempts.js';
import { readFailures } from '../../src/views/failures/failures.js';
import { readRunReport } from '../../src/views/run-page/report.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { FAILURES, FAILURES_PAGE } from '../../src/views/schemas/failures.js';
import { replacingText } from '../support/changes.js';
import { analyzeEvents, eventsIn, newPipeline } from '../support/corpus.js';
import {
  endedBy,
  executorRemoved,
  killedOnYarn,
  on,
  pythonError,
  runOfQueries,
} from '../support/failing-runs.js';
import * as log from '../support/made-up-log.js';
import { pruneLater } from '../support/pruning.js';

const field = (name: string) =>
  eventsIn(fileURLToPath(new URL(`../fixtures/field/${name}.zstd`, import.meta.url)));

const IN_REPORT = new RunLinks('run', new Set(['failures']));
const markupOf = (content) => html`${content}`.toString();
const textOf = (content) =>
  markupOf(content)
    .replace(/<\/?(a|b|span|code)\b[^>]*>/g, '')
    .replace(/<[^>]*>/g, ' ')
    .replace(/(\s|&nbsp;)+/g, ' ');

function analyzed(events, pipeline = newPipeline()) {
  const { runId, findings } = analyzeEvents(events, pipeline);
  const stored = locateRun(pipeline.store, runId);
  const failures = FAILURES.parse(readFailures(stored, 'summary'));
  return { runId, findings, stored, failures, card: failureSummary(failures, IN_REPORT) };
}

const worker = (id: string) => ({ id, host: `worker-${id}` });
const tallies = ({ groups }) => groups.shown.map(({ reason, attempts }) => [reason, attempts]);
const badAge = (row: number, line?: number) => pythonError(`ValueError: bad age in row ${row}`, line);

describe('an application that is killed while it runs a stage', () => {
  test('ends with its lost executors, and counts each way in which its tasks were lost', () => {
    const { failures, card } = analyzed(killedOnYarn());
    expect(failures.endings).toMatchObject([
      {
        kind: 'shut-down',
        query: '0',
        stage: null,
        stoppedStage: 0,
        callSite: 'count at Billing.scala:42',
        error: { message: 'Executor Process Lost' },
        reported: 'Job 0 cancelled because SparkContext was shut down',
        executors: { shown: [worker('2'), worker('1')] },
      },
    ]);
    expect(tallies(failures.attempts)).toEqual([
      ['executor-lost', 1],
      ['resubmitted', 3],
      ['fetch-failed', 2],
    ]);
    expect(failures).toMatchObject({
      attempts: { count: 6, killed: 1 },
      lostExecutors: [{ executors: { count: 2 } }],
      releasedExecutors: 1,
    });
    expect(textOf(card)).toContain(
      '2× Fetch failed In stage 0, on executor 3 (worker-3), fetching from executor 1 (worker-1)',
    );
    expect(allFailures(failures, IN_REPORT)).toBe(false);
  });

  test('has its fetch failures in its finding and in the terminal', () => {
    const { findings, stored } = analyzed(killedOnYarn());
    expect(findings[0].evidence).toMatchObject({ fetchFailures: { value: 2 }, lostTasks: { value: 4 } });
    expect(renderDetails(readRunDetails(stored, 1)).replace(/\s+/g, ' ')).toContain(
      '2× Fetch failed · stage 0 · on executor 3 (worker-3) · fetching from executor 1 (worker-1)',
    );
  });

  test('gives each stage, query and executor its own attempts', () => {
    const { stored, failures } = analyzed(killedOnYarn());
    expect(readFailedAttempts(stored, { stage: 0 })).toEqual(failures.attempts);
    expect(readFailedAttempts(stored, { query: 0 })).toEqual(failures.attempts);
    expect(tallies(readFailedAttempts(stored, { executor: '1' }))).toEqual([['resubmitted', 2]]);
    for (const only of [{ stage: 1 }, { query: 1 }, { executor: '4' }])
      expect(markupOf(failedAttempts(readFailedAttempts(stored, only), IN_REPORT))).toBe('');
  });

  test('keeps its counts when its tasks are pruned, and says what is gone', async () => {
    const { stored, failures: before } = analyzed(killedOnYarn());
    await pruneLater(stored.store, 30);
    const failures = readFailures(stored, 'summary');
    expect(failures.endings).toEqual(before.endings);
    expect(tallies(failures.attempts)).toEqual([
      ['executor-lost', 4],
      ['fetch-failed', 2],
    ]);
    expect(textOf(failureSummary(failures, IN_REPORT))).toContain(
      'Retention has removed the errors and executors of 6 failed attempts',
    );
    expect(readFailedAttempts(stored, { executor: '1' })).toMatchObject({ count: 0, pruned: 0 });
  });

  test('is counted from its task rows where an older release stored no task times', () => {
    const { stored, failures } = analyzed(killedOnYarn());
    stored.store.run('UPDATE sw_stages SET task_times = NULL');
    expect(readFailures(stored, 'summary').attempts).toEqual(failures.attempts);
  });
});

const warnsOfEachQuery = queryRule({
  name: 'warns',
  description: 'A problem of its own in each query that succeeded',
  causes: [null],
  needs: [],
  thresholds: {},
  check: ({ id, status, stages }) =>
    (status === 'succeeded' ? stages : []).map((stage) => ({
      cause: null,
      stage: stage.id,
      summary: `Mind query ${id}.`,
      place: WHOLE_APPLICATION,
      identity: [String(id)],
      evidence: {},
      impact: { kind: 'rated', severity: 'warning', touched: stages },
      remedy: { text: 'Mend it.' },
    })),
});

describe('a run whose 32nd query fails', () => {
  const events = () => runOfQueries([...Array.from({ length: 31 }, () => undefined), badAge(7)]);

  test('opens with the root error, its query, stage, executor and call site', () => {
    expect(textOf(analyzed(events()).card)).toContain(
      'Query 31 Stage 31 Executor 2 (worker-2) Call site parse_age at etl.py:35 ValueError: bad age in row 7 The whole error',
    );
  });

  test('has that error ahead of the warnings of the other 31, on its page and in its report', () => {
    const rules = [jobFailure, warnsOfEachQuery];
    const pipeline = new Pipeline(
      Store.open(':memory:'),
      terminalChannel(() => {}),
      DEFAULT_CONFIG,
      [],
      undefined,
      rules,
    );
    const { stored, findings } = analyzed(events(), pipeline);
    expect(findings.filter(({ severity }) => severity === 'warning')).toHaveLength(31);
    for (const page of [runPage(readRunPage(stored), new Links('/')), reportPage(readRunReport(stored))])
      expect(page.slice(0, page.indexOf('Mind query'))).toContain('ValueError: bad age in row 7');
  });

  test('says the same with job-failure switched off, and after its tasks are pruned', async () => {
    const config = { ...DEFAULT_CONFIG, rules: { 'job-failure': { enabled: false } } };
    const off = analyzed(
      events(),
      new Pipeline(
        Store.open(':memory:'),
        terminalChannel(() => {}),
        config,
      ),
    );
    await pruneLater(off.stored.store, 30);
    const [ending] = analyzed(events()).failures.endings;
    expect(ending.finding).not.toBeNull();
    expect(readFailures(off.stored, 'summary').endings).toEqual([{ ...ending, finding: null }]);
  });
});

test.each([
  ['failures-4.1/udf-raises', 'error', /^ValueError/, 'driver'],
  ['failures-4.1/bad-cast', 'error', /^\[CAST_INVALID_INPUT/, 'driver'],
  ['failures-4.1/python-crash', 'error', /Python worker exited unexpectedly/, 'driver'],
  ['failures-4.1/fetch-fails-after-heap', 'error', /^java.lang.OutOfMemoryError/, '0'],
  ['failures-4.1/executor-killed', 'error', /^ExecutorLostFailure.*code 137/, '0'],
  ['failures-4.1/broadcast-timeout', 'error', /^Could not execute broadcast/, undefined],
  ['failures-3.5/stream-function-raises', 'dead-stream', /^ValueError/, undefined],
  ['failures-4.1/user-cancels', 'cancelled', /^$/, undefined],
  ['failures-4.1/exit-code', 'exit', /^$/, undefined],
])('what ended %s agrees with its first finding', async (name, kind, message, executor) => {
  const {
    failures,
    findings: [{ fingerprint, summary, stage }],
  } = analyzed(await field(name));
  const [ending] = failures.endings;
  expect(failures).toMatchObject({
    outcome: 'failed',
    endings: [{ kind, summary, stage, finding: fingerprint }],
  });
  expect(ending.error?.message ?? '').toMatch(message);
  expect(ending.executors.shown[0]?.id).toBe(executor);
});

test("the finding is still found when pruning has taken the error's class", async () => {
  const { stored, failures } = analyzed(await field('failures-4.1/bad-cast'));
  await pruneLater(stored.store, 30);
  const [ending] = failures.endings;
  expect(readFailures(stored, 'summary').endings).toEqual([
    { ...ending, executors: { count: 0, shown: [] } },
  ]);
});

test.each(['failures-4.1/aqe-cancels', 'failures-4.1/stream-stopped', 'incidents-4.1/wasted-speculation'])(
  'nothing failed in %s, so it gets no card',
  async (name) => expect(analyzed(await field(name)).card).toBe(false),
);

test('a released executor is no failure, and neither is a log that is cut short', () => {
  const events = runOfQueries([undefined, undefined]).toSpliced(
    5,
    0,
    executorRemoved('2', 500, 'Executor killed by driver.'),
  );
  for (const log of [events, events.slice(0, -4)]) expect(analyzed(log).card).toBe(false);
});

test('a run that succeeded after retries gets one folded line', async () => {
  const { card } = analyzed(await field('incidents-4.1/map-output-lost'));
  expect(markupOf(card)).toMatch(
    /<details\s*>\s*<summary>\s*<h2>\s*Succeeded despite 1 lost executor and 12 failed task attempts/,
  );
});

test('failed queries are grouped by the name and the line of their error, and not by its message', () => {
  const errors = [badAge(1), badAge(2, 80), badAge(3), pythonError("KeyError: 'age'"), undefined];
  const { failures } = analyzed(runOfQueries(errors));
  expect(failures.endings).toEqual([]);
  expect(
    failures.queries.groups.map(({ fate, title, callSite, queries }) => [fate, title, callSite, queries]),
  ).toEqual([
    ['survived', 'ValueError', 'parse_age at etl.py:35', ['0', '2']],
    ['survived', 'KeyError', 'parse_age at etl.py:35', ['3']],
    ['survived', 'ValueError', 'parse_age at etl.py:80', ['1']],
  ]);
});

test('of very many failed queries a summary has the latest, and the pages and a report have all', () => {
  const ids = Array.from({ length: 560 }, (_, id) => id);
  // Jobs and stages would only make the test slower.
  const events = runOfQueries([...ids.map((id) => badAge(id, id < 40 ? 1 : id)), undefined]);
  const { runId, stored, failures, card } = analyzed(
    events.filter(({ Event }) => !/Task|Stage|Job/.test(Event)),
  );
  expect(failures.queries.groups.flatMap(({ queries }) => queries)).toHaveLength(100);
  expect(textOf(card)).toContain('These groups cover 4 of 560 queries');
  expect(markupOf(card)).toContain('href="#failures"');

  const idsIn = ({ queries }) => queries.groups.flatMap((group) => group.queries.map(Number));
  const inOrder = (numbers) => numbers.toSorted((a, b) => a - b);
  const pages = ['1', '2'].map((page) => {
    const { body } = failuresRoute.answer(stored.store, { run: runId, page }, 'json', new Links('/'));
    return FAILURES_PAGE.parse(JSON.parse(body));
  });
  expect(pages[0].pages).toBe(2);
  expect(inOrder(pages.flatMap((page) => idsIn(page.failures)))).toEqual(ids);

  const all = readFailures(stored, 'all');
  expect(inOrder(idsIn(all))).toEqual(ids);
  const list = textOf(allFailures(all, IN_REPORT));
  expect(list).toContain('40× ValueError from parse_age at etl.py:1 queries 0–39');
  expect(list).toContain('1× ValueError from parse_age at etl.py:61 query 61 ValueError: bad age in row 61');
  expect(list).toContain('21× 21 rarer errors or call sites queries 40–60');
});

test("an error, a host and a call site stay text, on the failures' own page too", () => {
  const events = replacingText(/worker-|bad age|etl(?=\.py)/g, '<img>')(runOfQueries([badAge(1), badAge(2)]));
  const { runId, stored, card } = analyzed(events);
  const { body } = failuresRoute.answer(stored.store, { run: runId }, 'html', new Links('/'));
  for (const markup of [markupOf(card), body]) {
    expect(markup).toContain('&#60;img&#62;');
    expect(markup).not.toContain('<img>');
  }
});

test("an error's text starts with its root, and folds the rest only if there is more", () => {
  const wrapped =
    'org.apache.spark.SparkException: Writing failed\nCaused by: java.io.IOException: Broken pipe';
  expect(textOf(errorText(wrapped))).toMatch(
    /^ java.io.IOException: Broken pipe The whole error .*Writing failed/,
  );
  expect(markupOf(errorText('Path exists'))).not.toContain('<details');
});

test("a stage's error names the executor of its last attempt, as Spark 2 and Spark 3 spell it", () => {
  for (const place of ['(TID 7, node-1.lan, executor 3)', '(TID 7) (node-1.lan executor 3)'])
    expect(lastAttemptOf(`Lost task 0.3 in stage 1.0 ${place}: boom`)).toEqual({
      id: '3',
      host: 'node-1.lan',
    });
});

test("an executor's failed attempts are found behind 500 later stages that failed on others", () => {
  const stages = Array.from({ length: 502 }, (_, id) => log.stageInfo(id));
  const raised = endedBy({ Reason: 'ExceptionFailure', 'Class Name': 'java.io.IOException' });
  const { stored } = analyzed([
    ...log.applicationStart('3.5.5'),
    log.jobStart(0, 0, stages),
    ...stages.flatMap((stage, id) =>
      log.stageRun(stage, [id, id + 1000], [log.taskEnd(id, id, on(id === 0 ? '1' : '2'), raised)], 'Failed'),
    ),
  ]);
  expect(readFailedAttempts(stored, { executor: '1' })).toMatchObject({ count: 1, omittedStages: 0 });
  expect(readFailedAttempts(stored, { executor: '2' })).toMatchObject({ count: 500, omittedStages: 1 });
});

test('what a run died of is the first thing to fix, even if it is only a warning', async () => {
  const { stored, findings } = analyzed(await field('failures-4.1/user-cancels'));
  expect(findings).toMatchObject([{ severity: 'warning', fatal: true }]);
  expect(textOf(verdictCard(readRunPage(stored), IN_REPORT))).toContain(
    'Fix first warning job-failure (cancelled)',
  );
});
