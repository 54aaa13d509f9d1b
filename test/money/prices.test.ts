import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/app/config.js';
import { priceListOf } from '../../src/app/money/price-config.js';
import { HOUR_MS } from '../../src/base/time-spans.js';
import { adoptPriceList } from '../../src/history/money/rates.js';
import { tallyFindings } from '../../src/model/findings/cost.js';
import { problemOf } from '../../src/model/findings/report.js';
import { formatHours, formatMoney } from '../../src/model/money.js';
import { Links } from '../../src/report/html/links.js';
import { overviewPage } from '../../src/report/html/pages/overview.js';
import { renderRun } from '../../src/report/terminal/run.js';
import { readOverview } from '../../src/views/overview/overview.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { RUN_SUMMARY } from '../../src/views/schemas/run.js';
import { editing } from '../support/changes.js';
import { analyzeEvents, newPipeline } from '../support/corpus.js';
import { cliWith } from '../support/runs.js';
import { htmlOf } from '../support/site.js';
import { configFile, FIXED, ONE_A_SECOND, onDay, pipelineWith, recording, SLOW } from './runs.js';

const withProperties = (properties) =>
  editing('environmentUpdate', (event) => Object.assign(event['Spark Properties'], properties));
const adopt = async (store, yaml: string) =>
  adoptPriceList(store, priceListOf(await loadConfig(configFile(yaml))));
const pricesIn = (store) =>
  store.all('SELECT core_hour_price AS price FROM run_costs ORDER BY started_at').map(({ price }) => price);
const wordsOf = (text: string) => text.replace(/\s+/g, ' ');

test.each([
  [0, '0'],
  [0.000423, '0.00042'],
  [0.004, '0.0040'],
  [0.0449, '0.045'],
  [3.2, '3.20'],
  [-0.00031, '-0.00031'],
  [99.999, '100'],
  [-1240.4, '-1,240'],
])('an amount of %d prints as %s', (amount, text) => {
  expect(formatMoney({ amount, currency: 'USD' })).toBe(`${text} USD`);
});

test('a second of core time is not printed as no core-hours', () => {
  expect([1000, 90 * 60_000].map(formatHours)).toEqual(['0.00028', '1.5']);
});

test.each([
  ['prices: { coreHour: $0.05 }', 'prices.coreHour: expected a plain number'],
  ['prices:\n  coreHour: 0,05', 'prices.coreHour: expected a plain number'],
  ['prices: { coreHour: -1 }', 'prices.coreHour: a price cannot be negative'],
  ['prices: { currency: $ }', 'prices.currency: expected a code of three letters'],
  ['prices: { platforms: { gcp: { coreHour: 1 } } }', 'prices.platforms.gcp'],
  ['prices: { appliesFrom: January }', 'prices.appliesFrom: expected a date'],
  ['routes: [{ match: { rule: spill }, price: { coreHour: 1 } }]', 'a price is for whole runs'],
])('the config %j is refused with its cause', async (yaml, message) => {
  await expect(loadConfig(configFile(yaml))).rejects.toThrow(message);
});

test("each price is the route's, else the platform's, else the default", async () => {
  const pipeline = await pipelineWith(`
    prices: { coreHour: 1, gibHour: 0.5, platforms: { yarn: { coreHour: 2 } } }
    routes: [{ match: { rule: spill } }, { match: { owner: 'ml-*' }, price: { coreHour: 3 } }]`);
  const onYarn = [withProperties({ 'spark.master': 'yarn' })];
  const runs = [{}, { changes: onYarn }, { changes: onYarn, user: 'ml-ops' }].map((options, day) =>
    analyzeEvents(onDay(day, SLOW, options), pipeline),
  );
  expect(runs.map(({ price }) => [price.coreHour, price.gibHour])).toEqual([
    [1, 0.5],
    [2, 0.5],
    [3, 0.5],
  ]);
});

describe('memory', () => {
  test("is the executors' heap, and their overhead where they have containers", async () => {
    const pipeline = await pipelineWith('prices: { coreHour: 1, gibHour: 10 }');
    const events = await recording('pipelines/sixteen-cores-for-two-tasks');
    const standalone = analyzeEvents(onDay(0, events), pipeline);
    const yarn = analyzeEvents(
      onDay(1, events, { changes: [withProperties({ 'spark.master': 'yarn' })] }),
      pipeline,
    );
    expect([standalone.price.gibPerCore, yarn.price.gibPerCore]).toEqual([1 / 8, 1.375 / 8]);
    expect(standalone.cost).toBeCloseTo((standalone.ledger.heldCoreMs / HOUR_MS) * (1 + 10 / 8), 9);
  });

  test('is absent where the log does not tell it, and the report says so', async () => {
    const unsized = editing(
      'environmentUpdate',
      (event) => delete event['Spark Properties']['spark.driver.memory'],
    );
    const events = onDay(0, SLOW, { changes: [unsized] });
    const run = analyzeEvents(events, await pipelineWith('prices: { coreHour: 1, gibHour: 10 }'));
    expect(run.price).toMatchObject({ gibPerCore: null, heldCoreHour: 1 });
    expect(wordsOf(renderRun(run))).toContain('for cores alone, as the log does not give the memory');
    expect(analyzeEvents(events, await pipelineWith('prices: { gibHour: 10 }'))).toMatchObject({
      price: null,
      cost: null,
    });
  });
});

test('the terminal, JSON, the pages and SQL give the same money', async () => {
  const pipeline = await pipelineWith(ONE_A_SECOND);
  const { store } = pipeline;
  const run = RUN_SUMMARY.parse([0, 1, 2].map((day) => analyzeEvents(onDay(day, SLOW), pipeline)).at(-1));
  const [cost, wasted] = [run.ledger.heldCoreMs / 1000, run.findings[0].cost.coreMs / 1000];
  const close = (amount: number) => expect.closeTo(amount, 6);
  expect(run).toMatchObject({
    cost: close(cost),
    wastedMoney: close(wasted),
    monthly: { runs: 30, wastedMoney: close(30 * wasted) },
    findings: [{ wastedMoney: close(wasted) }],
  });
  expect(store.get('SELECT * FROM run_costs')).toMatchObject({
    cost: close(cost),
    wasted_money: close(wasted),
  });

  const euros = (amount: number) => formatMoney({ amount, currency: 'EUR' });
  for (const report of [renderRun(run), htmlOf(readRunPage(locateRun(store, run.runId)))]) {
    expect(wordsOf(report)).toContain(`${euros(cost)}, of which fixes would save ${euros(wasted)}.`);
    expect(wordsOf(report)).toContain(`${euros(wasted)} a run, or ${euros(30 * wasted)} a month`);
  }
  const overview = overviewPage(
    readOverview(store, { days: 'all', search: '', page: 1 }, Infinity),
    new Links('./'),
  );
  expect(overview).toContain(euros(3 * wasted));
  expect(overview).toContain(euros(30 * wasted));
});

describe("a month's waste", () => {
  const lastOf = (days: number[]) => {
    const pipeline = newPipeline();
    return days.map((day) => analyzeEvents(onDay(day, SLOW), pipeline)).at(-1);
  };

  test.each([
    ['weekly', [0, 7, 14], 30 / 7],
    ['monthly', [0, 30, 60], 1],
    ['daily now, and rare a year ago', [-400, -300, 0, 1, 2], 30],
  ])('of a job that is %s follows its pace, in core-hours without a price', (_, days, runs) => {
    const run = lastOf(days);
    expect(run.monthly).toMatchObject({ runs: expect.closeTo(runs, 6), wastedMoney: null });
    expect(wordsOf(renderRun(run))).toMatch(/a month, fixes would save [\d.]+ core-hours\./);
  });

  test.each([
    ['twice', [0, 1]],
    ['five times in one hour', [0, 0.01, 0.02, 0.03, 0.04]],
    ['once a year', [0, 365, 730]],
  ])('is not given for a job that ran %s', (_, days) => {
    const run = lastOf(days);
    expect(run.monthly).toBeNull();
    expect(renderRun(run)).not.toContain('month');
  });

  test("is not given for a shell's sessions", () => {
    const pipeline = newPipeline();
    const sessions = [0, 1, 2].map((day) =>
      analyzeEvents(onDay(day, SLOW, { job: 'PySparkShell', user: 'ada' }), pipeline),
    );
    expect(sessions.at(-1)).toMatchObject({ job: 'PySparkShell (ada)', monthly: null });
  });

  test('leaves out the work that one run lost', async () => {
    const pipeline = await pipelineWith(ONE_A_SECOND);
    for (const day of [0, 1]) analyzeEvents(onDay(day, FIXED), pipeline);
    const run = analyzeEvents(onDay(2, await recording('incidents-4.1/map-output-lost')), pipeline);
    const lost = run.findings.find(({ rule }) => rule === 'lost-work');
    expect(lost.wastedMoney).toBeGreaterThan(0);
    expect(run.monthly?.wastedMoney ?? 0).toBeCloseTo(30 * (run.wastedMoney - lost.wastedMoney), 6);
    expect(problemOf(tallyFindings([lost])[0], { ...run, monthly: lastOf([0, 1, 2]).monthly }).cost).toMatch(
      /\d EUR(\.|$)/,
    );
  });
});

test('a new price goes to runs that have none and to later runs, and to priced runs only on request', async () => {
  const pipeline = newPipeline();
  const { store } = pipeline;
  analyzeEvents(onDay(0, SLOW), pipeline);
  expect(pricesIn(store)).toEqual([null]);
  await adopt(store, 'prices: { coreHour: 1 }');
  analyzeEvents(onDay(1, FIXED), pipeline);
  await adopt(store, 'prices: { coreHour: 2 }');
  await adopt(store, 'alerts: { floorCoreMinutes: 1 }');
  for (const day of [1, 2]) analyzeEvents(onDay(day, FIXED), pipeline);
  expect(pricesIn(store)).toEqual([1, 1, 2]);

  await adopt(store, 'prices: { coreHour: 3, appliesFrom: 2027-01-30 }');
  expect(pricesIn(store)).toEqual([1, 3, 3]);
  const saved = store.get('SELECT * FROM savings');
  expect(saved.saved_money).toBeCloseTo(3 * saved.saved_core_hours, 9);
  await adopt(store, 'prices: { coreHour: 4, currency: CHF }');
  expect(pricesIn(store)).toEqual([4, 4, 4]);
  await adopt(store, 'prices: { currency: CHF }');
  analyzeEvents(onDay(3, FIXED), pipeline);
  expect(pricesIn(store)).toEqual([4, 4, 4, null]);
});

test('`savings` totals a fix in core-hours, and in money once any command has had the config', async () => {
  const cli = cliWith([onDay(0, SLOW), onDay(1, FIXED)]);
  const { stdout } = await cli.run(['savings']);
  expect(stdout).toMatch(/^Saved 0\.0079 core-hours in 1 run\. Predicted: 0\.0079 core-hours\./);
  expect(stdout).toContain('orders: low-parallelism (coalesce) stopped on 2027-01-30');
  await cli.json(['history', '--config', configFile(ONE_A_SECOND)]);
  expect(await cli.json(['savings', '--owner', 'e*'])).toMatchObject({
    currency: 'EUR',
    jobs: { shown: [{ job: 'orders', savedMoney: expect.closeTo(28.3, 0) }] },
  });
  expect((await cli.run(['savings', '--since', '2027-02-01'])).stdout).toBe('No saving matches.\n');
});
