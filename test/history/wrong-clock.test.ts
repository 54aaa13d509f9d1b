/** What a clock that jumps does to a real history and its outbox. own-time.test.ts has the arithmetic. */
import { expect, onTestFinished, test } from 'vitest';
import { Silences } from '../../src/alerts/store/silences.js';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { textLog } from '../../src/app/service-log.js';
import { prune } from '../../src/app/watch/pruning.js';
import { closeSilentRuns } from '../../src/app/watch/silent-runs.js';
import { DAY_MS, HOUR_MS } from '../../src/base/time-spans.js';
import { storeChoices } from '../../src/history/retention/policy.js';
import { Store } from '../../src/history/store.js';
import { quarantine } from '../../src/history/stream/quarantine.js';
import { fakeClock } from '../alerts/fake-clock.js';
import { ON_CLUSTER, scenario, SKEWED } from '../alerts/scenario.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';
import { setClock } from '../support/pruning.js';
import { rerun } from '../support/runs.js';
import { releasedHistory } from '../support/stored-histories.js';

const TWO_YEARS_MS = 730 * DAY_MS;
const PLACE = { topic: 'events', partition: 0 };
const EVENTS = await eventsOf('lab-coalesce');
const log = textLog(() => {});

async function historyAt(path: string) {
  const store = Store.open(path);
  onTestFinished(() => store.close());
  const pipeline = new Pipeline(
    store,
    terminalChannel(() => {}),
  );
  await storeChoices(store, { taskDays: 14, runDays: 30 });
  const start = Date.now();
  return {
    store,
    pipeline,
    start,
    async add(job: string, at = Date.now()) {
      analyzeEvents(rerun(EVENTS, { job, at }), pipeline);
      store.transaction(() => quarantine(store, PLACE, { offset: job, reason: 'it is noise' }, Date.now()));
      await pipeline.alerts.drain();
    },
    async pruneAt(...times: number[]) {
      for (const time of times) {
        setClock(start + time);
        await prune(store, { log, signal: new AbortController().signal });
      }
    },
    counts: () =>
      ['applications', 'tasks', 'sw_quarantine'].map(
        (rows) => store.get(`SELECT count(*) AS n FROM ${rows}`).n,
      ),
  };
}

const daily = (days: number, from = 0) => Array.from({ length: days }, (_, day) => from + (day + 1) * DAY_MS);

test.each([
  ['fast', TWO_YEARS_MS],
  ['slow', -TWO_YEARS_MS],
])(
  'a clock that is two years %s for hours costs nothing, and what is stored meanwhile goes in its time',
  async (_, error) => {
    const { start, add, pruneAt, counts } = await historyAt(':memory:');
    await add('before');
    setClock(start + error);
    await add('meanwhile');
    const stored = counts();

    await pruneAt(error, error + HOUR_MS, error + 5 * HOUR_MS, 6 * HOUR_MS, ...daily(14));
    expect(counts()).toEqual(stored);
    await pruneAt(...daily(5, 14 * DAY_MS));
    expect(counts()).toEqual([2, 0, 2]);
    await pruneAt(...daily(16, 19 * DAY_MS));
    expect(counts()).toEqual([0, 0, 0]);
  },
);

test('a service that was off for months prunes three days after it is back, but not what came since', async () => {
  const { store, add, pruneAt } = await historyAt(':memory:');
  const jobs = () =>
    store.all('SELECT job FROM applications WHERE tasks > 0 ORDER BY started_at').map(({ job }) => job);
  await add('old');
  await pruneAt(150 * DAY_MS);
  await add('new');
  await pruneAt(...daily(2, 150 * DAY_MS));
  expect(jobs()).toEqual(['old', 'new']);
  await pruneAt(153 * DAY_MS);
  expect(jobs()).toEqual(['new']);
});

test('a run whose events are from the far future ages no other, and goes in its own time', async () => {
  const { start, add, pruneAt, counts } = await historyAt(':memory:');
  await add('ordinary');
  await add('from-the-future', start + 50 * TWO_YEARS_MS);
  const stored = counts();
  await pruneAt(...daily(14));
  expect(counts()).toEqual(stored);
  await pruneAt(...daily(20, 14 * DAY_MS));
  expect(counts()).toEqual([0, 0, 0]);
});

test('the first prune of an upgraded history loses nothing to a fast clock, and closes no run as silent', async () => {
  const path = releasedHistory(Date.now());
  setClock(Date.now() + TWO_YEARS_MS);
  const { store, pipeline, pruneAt, counts } = await historyAt(path);
  const stored = counts();
  await pruneAt(0, HOUR_MS);
  await closeSilentRuns(pipeline, PLACE, { caughtUpAt: performance.now() }, log);
  await pruneAt(...daily(10, -TWO_YEARS_MS));
  expect(counts()).toEqual(stored);
  expect(store.all("SELECT state FROM sw_arrivals WHERE state != 'stored'")).toEqual([{ state: 'open' }]);
});

test('a stamp that an older release made by a fast clock ages nothing, and holds up nothing', async () => {
  const spoil = `UPDATE sw_arrivals SET heard_at = heard_at + ${TWO_YEARS_MS} WHERE run = 1`;
  const { store, pruneAt, counts } = await historyAt(releasedHistory(Date.now(), spoil));
  const stored = counts();
  await pruneAt(...daily(14));
  expect(counts()).toEqual(stored);
  await pruneAt(...daily(20, 14 * DAY_MS));
  expect(store.all('SELECT run FROM sw_runs WHERE run = 1')).toEqual([]);
});

async function alertsWithJump(sections) {
  const right = fakeClock(Date.now());
  let error = TWO_YEARS_MS;
  const now = () => right.now() + error;
  const played = await scenario(sections, { ...right, now }, { now: right.now });
  return {
    ...played,
    play: (options) => (setClock(now()), played.play(SKEWED, options)),
    setRight: () => (error = 0),
  };
}

test('a post made by a fast clock closes no channel, and counts towards no later flood', async () => {
  const { play, setRight, store } = await alertsWithJump({ alerts: { maxReportsPerHour: 1 } });
  await play({ job: 'first' });
  setRight();
  await play({ job: 'second' });
  await play({ job: 'third' });
  expect(store.all("SELECT status FROM alerts WHERE job = 'third'")).toEqual([{ status: 'sent' }]);
});

test('a silence outlasts a fast clock and the pruning done by it', async () => {
  const { store, start, pruneAt } = await historyAt(':memory:');
  const silences = new Silences(store);
  silences.add({ job: 'orders', reason: 'known', expiresAt: start + DAY_MS });
  await pruneAt(TWO_YEARS_MS, HOUR_MS);
  expect(silences.active(Date.now())).toHaveLength(1);
});

test('a digest that began to gather by a fast clock does not wait for two years', async () => {
  const { play, setRight, pipeline, slack } = await alertsWithJump({});
  await play({ settings: ON_CLUSTER });
  expect(slack.messages).toEqual([]);
  setRight();
  await pipeline.alerts.drain();
  expect(slack.messages).toMatchObject([{ text: expect.stringContaining('Weekly digest') }]);
});
