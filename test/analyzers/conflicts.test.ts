import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { settle } from '../../src/analyzers/conflicts/settle.js';
import { WHOLE_APPLICATION } from '../../src/analyzers/findings/place.js';
import { applicationRule, queryRule } from '../../src/analyzers/rule.js';
import { channelsFrom } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { HOUR_MS } from '../../src/base/time-spans.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { Settings } from '../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../src/spark/settings/version.js';
import { readQueryPage } from '../../src/views/query-page/query-page.js';
import { scenario, textOf } from '../alerts/scenario.js';
import { envelopesOf } from '../support/corpus.js';
import { partsOfRun } from '../support/wasteful-runs.js';

const PARTITIONS = 'spark.sql.shuffle.partitions';
const ADVISORY = 'spark.sql.adaptive.advisoryPartitionSizeInBytes';
const MIN_COUNT = 'spark.sql.adaptive.coalescePartitions.minPartitionNum';
const HEAP = 'spark.executor.memory';

/** The rulings on problems that are given largest first, as `rule: winner, outcome`. A query of null is the application. */
function rulingsOn(...given) {
  const all = given.map(({ rule, settings = {}, ...fields }, index) => ({
    ...{
      rule,
      fingerprint: rule,
      query: index,
      stage: null,
      cause: null,
      cost: {},
      evidence: {},
      place: WHOLE_APPLICATION,
    },
    ...{ remedy: { settings }, ...fields },
  }));
  const problems = all.map((finding) => ({
    finding,
    settings: new Settings(LATEST_SPARK, { [HEAP]: '8g' }),
    neighbours: () =>
      finding.query === null
        ? undefined
        : all.filter(({ query }) => query === finding.query).map(({ rule }) => rule),
  }));
  return [...settle(problems)].map(
    ([rule, { winner, bothCanHold }]) => `${rule}: ${winner}, ${bothCanHold ? 'alone' : 'later'}`,
  );
}

const setting = (rule, key, value, fields = {}) => ({ rule, settings: { [key]: value }, ...fields });
const more = setting('more', PARTITIONS, '800');
const fewer = setting('fewer', PARTITIONS, '8');
const join = (...tables) => ({ place: { ...WHOLE_APPLICATION, keys: ['id'], tables } });
const smallerCluster = { rule: 'idle-executors', cause: 'oversized', query: null };

test.each([
  ['more partitions and fewer', [more, fewer], ['fewer: more, alone']],
  ['the same, the other way round', [fewer, more], ['more: fewer, alone']],
  ['the same in one query', [more, { ...fewer, query: 0 }], ['fewer: more, later']],
  ['two counts in one direction', [more, setting('most', PARTITIONS, '4000')], []],
  [
    'a larger advisory size and a smaller',
    [setting('a', ADVISORY, '256m'), setting('b', ADVISORY, '8m')],
    ['b: a, alone'],
  ],
  [
    'a larger advisory size and a minimum of tasks',
    [setting('a', ADVISORY, '256m'), setting('b', MIN_COUNT, '64')],
    ['b: a, alone'],
  ],
  [
    'a smaller advisory size and a minimum of tasks',
    [setting('a', ADVISORY, '8m'), setting('b', MIN_COUNT, '64')],
    [],
  ],
  [
    'more tasks and fewer in one stage',
    [
      { rule: 'low-parallelism', stage: 3 },
      { rule: 'coalesce-ineffective', query: 0, stage: 3 },
    ],
    ['coalesce-ineffective: low-parallelism, later'],
  ],
  [
    'the same in two stages',
    [
      { rule: 'low-parallelism', stage: 3 },
      { rule: 'coalesce-ineffective', query: 0, stage: 4 },
    ],
    [],
  ],
  ['more heap and less', [setting('a', HEAP, '16g'), setting('b', HEAP, '2g')], ['b: a, later']],
  [
    'a remedy that only a loser contradicts',
    [more, fewer, setting('most', PARTITIONS, '4000')],
    ['fewer: more, alone'],
  ],
  [
    'a remedy in the query of such a loser',
    [more, fewer, setting('most', PARTITIONS, '4000', { query: 1 })],
    ['fewer: more, alone', 'most: fewer, later'],
  ],
  [
    'a broadcast that is too large elsewhere',
    [
      { rule: 'broadcast-oversized', ...join('users') },
      { rule: 'missed-broadcast', ...join('orders', 'users') },
    ],
    ['missed-broadcast: broadcast-oversized, alone'],
  ],
  [
    'a broadcast of another table',
    [
      { rule: 'broadcast-oversized', ...join('items') },
      { rule: 'missed-broadcast', ...join('orders', 'users') },
    ],
    [],
  ],
  [
    'a higher broadcast threshold and none',
    [
      setting('a', 'spark.sql.autoBroadcastJoinThreshold', '-1'),
      setting('b', 'spark.sql.adaptive.autoBroadcastJoinThreshold', '64m'),
    ],
    ['b: a, alone'],
  ],
  [
    'more cores and fewer',
    [{ rule: 'streaming-lag', cause: 'falling-behind', query: null }, smallerCluster],
    ['idle-executors: streaming-lag, later'],
  ],
  [
    'fewer cores and the earlier ones',
    [smallerCluster, { rule: 'regression', cause: 'fewer-cores' }],
    ['regression: idle-executors, later'],
  ],
])('%s', (_, problems, rulings) => {
  expect(rulingsOn(...problems)).toEqual(rulings);
});

test('whatever the remedies, the largest stands, and those that stand move each setting one way', () => {
  const VALUES = { [PARTITIONS]: ['8', '800'], [ADVISORY]: ['8m', '256m'], [HEAP]: ['2g', '16g'] };
  const anySettings = fc.record(
    Object.fromEntries(Object.entries(VALUES).map(([key, values]) => [key, fc.constantFrom(...values)])),
    { requiredKeys: [] },
  );
  const anyProblems = fc.array(fc.record({ settings: anySettings, query: fc.option(fc.nat(3)) }), {
    minLength: 1,
    maxLength: 8,
  });
  fc.assert(
    fc.property(anyProblems, (given) => {
      const problems = given.map((problem, index) => ({ ...problem, rule: `rule${index}` }));
      const losers = rulingsOn(...problems).map((ruling) => ruling.split(':')[0]);
      const standing = problems.filter(({ rule }) => !losers.includes(rule));
      expect(standing[0]).toBe(problems[0]);
      for (const key of Object.keys(VALUES))
        expect(new Set(standing.flatMap(({ settings }) => settings[key] ?? [])).size).toBeLessThan(2);
    }),
    { seed: 15 },
  );
});

describe('in a live run', () => {
  const diagnosis = (text, settings) => ({
    cause: null,
    stage: null,
    summary: text,
    place: WHOLE_APPLICATION,
    evidence: {},
    remedy: { text, settings },
  });
  const basics = { description: '', causes: [null], needs: [], thresholds: {} };
  /** It would halve each marked query, or each of the others. */
  const wanting = (name, count, isMarked) =>
    queryRule({
      ...{ ...basics, name },
      check: ({ description, stages }) =>
        (description.includes('Export') === isMarked ? stages : []).map(({ id }) => ({
          ...diagnosis(`Use ${name} partitions.`, { [PARTITIONS]: count }),
          impact: {
            kind: 'saving',
            changes: [{ kind: 'shorten', stage: id, share: 0.5 }],
            upperBound: false,
          },
        })),
    });
  const ofApplication = applicationRule({
    ...{ ...basics, name: 'whole' },
    check: () => [
      {
        ...diagnosis('Use few.', { [PARTITIONS]: '4' }),
        impact: { kind: 'rated', severity: 'info', touched: [] },
      },
    ],
  });

  async function follow(rules, steps) {
    const { slack, store, clock, pipeline: stock } = await scenario({ routes: [{ floorCoreMinutes: 0 }] });
    const { fallback, routed } = await channelsFrom(slack.env, stock.config.routes, () => {});
    const pipeline = new Pipeline(store, fallback, stock.config, routed, clock, rules);
    const parts = partsOfRun(steps);
    const envelopes = envelopesOf(parts.flat());
    const [run] = envelopes;
    const reports = [];
    for (const { length } of parts) {
      pipeline.ingestLive(batchesOf(envelopes.splice(0, length), false));
      await pipeline.alerts.drain();
      await clock.sleep(HOUR_MS);
      reports.push(pipeline.summaryOf(run).findings);
    }
    return { reports, slack, store };
  }

  test('the remedy of a problem that outgrows its rival comes back, in the report and in Slack', async () => {
    const steps = [{ ms: 3 * HOUR_MS, isWasteful: true }, { ms: 2 * HOUR_MS }, { ms: 2 * HOUR_MS }];
    const { reports, slack } = await follow(
      [wanting('more', '800', true), wanting('fewer', '8', false)],
      steps,
    );
    const counts = reports.map((findings) =>
      findings.map(({ remedy }) => remedy.settings[PARTITIONS] ?? '-').join(),
    );
    expect(counts).toEqual(['800', '800,-', '8,8,-', '8,8,-']);

    const instead = `Use more partitions. The fix of a larger problem in this run (fewer) needs fewer shuffle partitions, so set ${PARTITIONS}=800 just before this query, and undo that after it.`;
    expect(reports[3].map(({ remedy }) => remedy.text)).toEqual([
      'Use fewer partitions.',
      'Use fewer partitions.',
      instead,
    ]);
    const message = textOf(slack.messages[0]);
    expect(message).toContain(instead);
    const counted = [...message.replace(instead, '').matchAll(/shuffle\.partitions\W+(\d+)/g)];
    expect(new Set(counted.map(([, count]) => count))).toEqual(new Set(['8']));
  });

  test('the page of a query gives the remedy as it was overruled', async () => {
    const steps = [{ ms: HOUR_MS, isWasteful: true }, { ms: 2 * HOUR_MS }];
    const { store } = await follow([wanting('more', '800', true), wanting('fewer', '8', false)], steps);
    const [{ remedy }] = readQueryPage({ store, run: 1 }, '0').findings;
    expect(remedy.settings).toEqual({});
    expect(remedy.text).toContain('just before this query');
  });

  test('a finding that each review overrules again is not revised again', async () => {
    const steps = Array.from({ length: 4 }, () => ({ ms: HOUR_MS, isWasteful: true }));
    const { reports, store } = await follow([wanting('more', '800', true), ofApplication], steps);
    expect(reports[4].at(-1).remedy).toMatchObject({
      text: 'The fix of a larger problem in this run (more) needs more shuffle partitions, and the fix of this one needs fewer shuffle partitions. Fix the larger problem, and see whether the next run still has this one.',
      settings: {},
      forms: null,
    });
    expect(store.all("SELECT revision FROM sw_findings WHERE finding ->> 'rule' = 'whole'")).toEqual([
      { revision: 2 },
    ]);
  });
});
