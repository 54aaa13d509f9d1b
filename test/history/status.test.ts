/** The history decides each status once, so every place that shows one must agree. */
import { describe, expect, test } from 'vitest';
import { renderDetails } from '../../src/report/terminal/run-details.js';
import { renderComparison } from '../../src/report/terminal/run-diff.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunComparison } from '../../src/views/runs/comparison.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { readRunLine } from '../../src/views/runs/line.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { wholeFactsOf } from '../support/application-facts.js';
import { analyzeEvents, newPipeline } from '../support/corpus.js';
import * as log from '../support/made-up-log.js';
import { rerun } from '../support/runs.js';
import { htmlOf } from '../support/site.js';

const ERROR = 'Job aborted due to stage failure: java.lang.ArithmeticException: / by zero';

/** One query of one job. `end` adds fields to the query's end, and without `inQuery` the job is outside SQL. */
function logOf({ version, jobError, end = {}, inQuery = true }) {
  const stage = log.stageInfo(0);
  const job = [
    log.jobStart(0, 100, [stage], inQuery ? { 'spark.sql.execution.id': '0' } : {}),
    ...log.stageRun(stage, [100, 1100], [log.taskEnd(0, 100)], jobError),
    log.jobEnd(0, 1100, jobError),
  ];
  const work = inQuery ? [log.queryStart(0, 50), ...job, log.queryEnd(0, 1200, end)] : job;
  return [...log.applicationStart(version), ...work, log.applicationEnd(2000)];
}

describe.each([
  ['a query whose job failed on Spark 3.1', 'failed', { version: '3.1.1', jobError: ERROR }],
  ['a query that failed on Spark 4.1', 'failed', { version: '4.1.2', end: { errorMessage: ERROR } }],
  ['a failed job outside SQL', 'failed', { version: '3.1.1', jobError: ERROR, inQuery: false }],
  [
    'a query that outlived the failure of its last job on Spark 4.1',
    'succeeded',
    { version: '4.1.2', jobError: 'java.lang.OutOfMemoryError', end: { errorMessage: '' } },
  ],
])('%s has %s', (_, status, options) => {
  const pipeline = newPipeline();
  const { store } = pipeline;
  const healthy = logOf({ ...options, jobError: undefined, end: {} });
  const [before, run] = [healthy, logOf(options)].map((events, day) =>
    analyzeEvents(rerun(events, { job: 'billing', at: `2027-01-1${day}` }), pipeline),
  );
  const stored = locateRun(store, run.runId);
  const hasFailed = status === 'failed';
  const inQuery = options.inQuery ?? true;

  test('in the SQL view and in the facts', () => {
    const { queries, jobs } = wholeFactsOf(store, run.runId);
    expect(inQuery ? queries : jobs).toMatchObject([{ status }]);
    expect(store.all('SELECT status FROM queries WHERE run_id = ?', run.runId)).toEqual(
      inQuery ? [{ status }] : [],
    );
    expect(run.findings).toEqual(hasFailed ? expect.any(Array) : []);
  });

  test('in "history RUN"', () => {
    const details = readRunDetails(stored, 10);
    expect(details.queries).toMatchObject([{ status }]);
    expect(renderDetails(details).includes('failed')).toBe(hasFailed);
  });

  test('in "diff"', () => {
    const comparison = readRunComparison(locateRun(store, before.runId), stored);
    expect(comparison.queries).toMatchObject([{ before: { status: 'succeeded' }, after: { status } }]);
    expect(renderComparison(comparison, 10).includes('failed')).toBe(hasFailed);
  });

  test("on the run's page and the job's", () => {
    const page = readRunPage(stored);
    expect(page.details).toMatchObject([{ status, error: hasFailed ? ERROR : null }]);
    expect(htmlOf(page).includes('ArithmeticException')).toBe(hasFailed);
    expect(readRunLine(stored).hasFailure).toBe(hasFailed);
  });
});
