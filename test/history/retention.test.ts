import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyOf, prolonged, recording, widened } from '../../bench/workload.js';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { reviewPostponedRuns } from '../../src/app/watch/postponed-reviews.js';
import { storedRunOf } from '../../src/history/record/index.js';
import { pauseReviews } from '../../src/history/runs/review-pauses.js';
import { Store } from '../../src/history/store.js';
import { noteArrival } from '../../src/history/stream/arrivals.js';
import { listQuarantine, quarantine } from '../../src/history/stream/quarantine.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { ON_CLUSTER, scenario, SKEWED } from '../alerts/scenario.js';
import { fileOf } from '../listener/samples.js';
import { newCli } from '../support/cli.js';
import { envelopesOf } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { scratchFolder } from '../support/scratch.js';

const RECORDED = widened(await recording('coalesce-aqe-disabled'), 2);
const application = (index: number, events = RECORDED) =>
  envelopesOf([...copyOf(events, index)].map(({ json }) => JSON.parse(json())));

function leaveOpen(store: Store, run) {
  noteArrival(storedRunOf(store, run), {
    topic: 'events',
    partition: 0,
    sequenceNumbers: [],
    backfill: true,
  });
}

function newHistory() {
  const path = join(scratchFolder(), 'history.db');
  const store = Store.open(path);
  onTestFinished(() => store.close());
  const pipeline = new Pipeline(
    store,
    terminalChannel(() => {}),
  );
  return {
    path,
    store,
    pipeline,
    ingest: (envelopes, backfill = true) => pipeline.ingest(batchesOf(envelopes, backfill)),
    prune: (daysLater: number, maxSize = Infinity) => pruneLater(store, daysLater, maxSize),
    apps: (view: string) =>
      store.all(`SELECT DISTINCT app_id FROM ${view} ORDER BY 1`).map((row) => row.app_id),
    summaries: () => ['stages', 'findings', 'queries'].map((view) => store.all(`SELECT * FROM ${view}`)),
  };
}

test('task rows go after their days, and the summaries and findings outlast both that and a replay', async () => {
  const { ingest, prune, apps, summaries } = newHistory();
  const events = application(1);
  ingest(events);
  const before = summaries();
  await prune(13);
  expect(apps('tasks')).toEqual(['local-1']);
  await prune(15);
  expect(apps('tasks')).toEqual([]);

  for (const half of [events.slice(0, 100), events.slice(100)]) {
    ingest(half);
    expect(summaries()).toEqual(before);
  }
  expect(apps('tasks')).toEqual([]);
});

test('an old run leaves no row behind, unless its alert has yet to be delivered', async () => {
  const { store, ingest, prune, apps } = newHistory();
  ingest(application(1));
  ingest(application(2), false);
  const { run } = storedRunOf(store, application(1)[0]);
  await prune(401);

  expect(apps('applications')).toEqual(['local-2']);
  const tables = store.all(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '% run INTEGER%'",
  );
  expect(tables.length).toBeGreaterThan(10);
  for (const { name } of tables) expect(store.all(`SELECT * FROM ${name} WHERE run = ?`, run)).toEqual([]);
});

test('over the size cap the oldest task rows go first, whole runs last, and the file shrinks', async () => {
  const { path, store, ingest, prune, apps } = newHistory();
  const fileBytes = () => (store.database.pragma('wal_checkpoint(TRUNCATE)'), statSync(path).size);
  for (const index of [1, 2, 3, 4]) ingest(application(index));
  const full = fileBytes();

  await prune(0, store.bytesInUse - 1);
  expect(apps('tasks')).not.toContain('local-1');
  expect(apps('findings')).toHaveLength(4);
  expect(fileBytes()).toBeLessThan(full);

  const cap = store.bytesInUse - 1;
  await prune(0, cap);
  expect(store.bytesInUse).toBeLessThanOrEqual(cap);
  expect(apps('findings')).toContain('local-4');
  expect(apps('findings')).not.toContain('local-1');
});

test('a running application sheds the tasks of its finished stages, and keeps those of the stage under way', async () => {
  const { store, ingest, prune } = newHistory();
  const events = application(1);
  const lastStageEnd = events.findLastIndex(({ name }) => name === EVENT.stageCompleted);
  ingest(events.slice(0, lastStageEnd));
  leaveOpen(store, events[0]);
  await prune(15, 0);

  const stagesIn = (rows: string) => store.all(`SELECT DISTINCT stage_id FROM ${rows}`);
  expect(stagesIn('tasks')).toEqual(stagesIn("stages WHERE status = 'unfinished'"));
  ingest(events.slice(lastStageEnd));
  expect(store.all('SELECT complete FROM applications')).toEqual([{ complete: 1 }]);
});

test('over the cap an endless application sheds its old queries, not its findings or the other runs', async () => {
  const { store, ingest, prune, apps } = newHistory();
  const count = (view: string) => store.get(`SELECT count(*) AS n FROM ${view} WHERE app_id = 'local-2'`).n;
  ingest(application(1));
  const endless = application(2, prolonged(await recording('row-giant-string'), 30)).slice(0, -1);
  ingest(endless);
  leaveOpen(store, endless[0]);
  const before = ['queries', 'stages', 'findings'].map(count);
  await prune(15);

  await prune(0, store.bytesInUse - 1);
  expect(apps('applications')).toEqual(['local-1', 'local-2']);
  expect(count('queries')).toBeLessThan(before[0]);
  expect(count('findings')).toBe(before[2]);
  ingest(endless);
  expect(['queries', 'stages', 'findings'].map(count)).toEqual(before);
});

test('over the cap an application keeps the queries whose review is postponed', async () => {
  const endless = application(1, prolonged(await recording('row-giant-string'), 30)).slice(0, -1);
  const [paused, judgedAtOnce] = [newHistory(), newHistory()];
  judgedAtOnce.ingest(endless);
  leaveOpen(paused.store, endless[0]);
  pauseReviews(storedRunOf(paused.store, endless[0]), 'queries', 1000, Date.now());
  paused.pipeline.ingestLive(batchesOf(endless, true));
  expect(paused.apps('findings')).toEqual([]);

  await paused.prune(0, 0);
  await reviewPostponedRuns(paused.pipeline, 'events', Infinity, console);
  expect(paused.summaries()).toEqual(judgedAtOnce.summaries());
});

test('a run stays over the cap until its digest has listed it', async () => {
  const { store, pipeline, runOf, ingest } = await scenario();
  const runsLeft = async () => {
    await pruneLater(store, 0, 0);
    return store.all('SELECT * FROM applications').length;
  };
  ingest(await runOf(SKEWED, { settings: ON_CLUSTER }));
  expect(await runsLeft()).toBe(1);
  await pipeline.alerts.drain(['weekly']);
  expect(await runsLeft()).toBe(0);
});

test('a run that nothing closes, as its topic is no longer read, still goes after its days', async () => {
  const { store, ingest, prune, apps } = newHistory();
  const events = application(1).slice(0, -1);
  ingest(events);
  leaveOpen(store, events[0]);
  await prune(399, 0);
  expect(apps('applications')).toEqual(['local-1']);
  await prune(401);
  expect(apps('applications')).toEqual([]);
});

test('the prune command applies the config file, and says what it removed', async () => {
  const { path, store, ingest, apps } = newHistory();
  ingest(application(1));
  const { tasks } = store.get('SELECT count(*) AS tasks FROM tasks');
  const cli = newCli({ SHUFFLEWATCH_DB: path });
  expect(await cli.json(['prune'])).toMatchObject({ pruned: { tasks: 0, runs: 0 } });
  const config = fileOf('retention: { taskDays: 0.00000001 }');
  expect(await cli.json(['prune', '--config', config])).toMatchObject({ pruned: { tasks, runs: 0 } });
  expect(apps('findings')).toEqual(['local-1']);
});

test('the quarantine keeps its newest ten thousand records', async () => {
  const { store, prune } = newHistory();
  const now = Date.now();
  store.transaction(() => {
    for (let n = 0; n < 10_005; n++)
      quarantine(
        store,
        { topic: 'events', partition: 0 },
        { offset: `${n}`, reason: 'it is noise' },
        now + n,
      );
  });
  await prune(0);
  const kept = listQuarantine(store, 20_000);
  expect([kept.length, kept[0].offset, kept.at(-1).offset]).toEqual([10_000, '10004', '5']);
});
