/** Histories that earlier code wrote. However the format changes, they must open with nothing lost. */
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Silences } from '../../src/alerts/store/silences.js';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { Store } from '../../src/history/store.js';
import { fetchedRuns, markAllStale, ShippingProgress } from '../../src/history/stream/log-progress.js';
import { listQuarantine } from '../../src/history/stream/quarantine.js';
import { storedOffset } from '../../src/history/stream/stream-position.js';
import { renderDetails } from '../../src/report/terminal/run-details.js';
import { renderComparison } from '../../src/report/terminal/run-diff.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunComparison } from '../../src/views/runs/comparison.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { readRunList } from '../../src/views/runs/list.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { newCli } from '../support/cli.js';
import { analyzeEvents, eventsOf, logPath } from '../support/corpus.js';
import { SERIES } from '../support/series.js';
import { htmlOf } from '../support/site.js';
import { copyOfFixture, FIXTURE_FOLDER, releasedHistory } from '../support/stored-histories.js';

const FIXTURES = readdirSync(FIXTURE_FOLDER).filter((name) => name.endsWith('.db.zstd'));

function open(path: string) {
  const store = Store.open(path);
  onTestFinished(() => store.close());
  const posted = [];
  const channel = terminalChannel((message) => posted.push(message), 'C0123456789');
  return { store, posted, pipeline: new Pipeline(store, channel) };
}

const rowsOf = (database, sql: string) => database.prepare(sql).raw().all().map(JSON.stringify).sort();

/** For each documented view, a query for the columns that it has now, and its rows. */
function viewsOf(path: string) {
  const database = new Database(path);
  const views = database
    .prepare(
      `SELECT 'SELECT ' || group_concat('"' || c.name || '"') || ' FROM ' || v.name
       FROM sqlite_schema v, pragma_table_info(v.name) c WHERE v.type = 'view' AND v.name NOT GLOB 'sw_*' GROUP BY v.name`,
    )
    .pluck()
    .all()
    .map((sql) => ({ sql, rows: rowsOf(database, sql) }));
  database.close();
  return views;
}

function expectIntact(database, views) {
  expect(database.pragma('integrity_check', { simple: true })).toBe('ok');
  for (const { sql, rows } of views) {
    expect(rows, sql).not.toEqual([]);
    expect(rowsOf(database, sql), sql).toEqual(rows);
  }
}

describe.each([
  ['a history in use', () => releasedHistory(Date.now()), '-wal'],
  ['a backup', () => copyOfFixture('format-8.db.zstd'), '-journal'],
])('%s of format 8 whose upgrade is killed', (_, make, journal) => {
  const PENDING = readdirSync(new URL('../../migrations', import.meta.url)).length - 8;

  function killedAfter(scripts: number) {
    const path = make();
    const views = viewsOf(path);
    const program = fileURLToPath(new URL('killed-upgrade.js', import.meta.url));
    expect(spawnSync(process.execPath, [program, path, `${scripts}`]).signal).toBe('SIGKILL');
    expect(statSync(path + journal).size).toBeGreaterThan(0);
    return { path, views };
  }

  test.each([1, 3, PENDING])(
    'after %i migrations is as it was, and upgrades whole the next time',
    (scripts) => {
      const { path, views } = killedAfter(scripts);
      expect(viewsOf(path)).toEqual(views);
      expect(
        Store.readingAsIs(path, ({ database }) => database.pragma('user_version', { simple: true })),
      ).toBe(8);
      expectIntact(open(path).store.database, views);
    },
  );

  test('can be opened next by a command that only reads', () => {
    const { path, views } = killedAfter(PENDING);
    Store.reading(path, ({ database }) => expectIntact(database, views));
  });
});

describe.each(FIXTURES)('%s', (fixture) => {
  test('shows in every view all that it showed before', () => {
    const path = copyOfFixture(fixture);
    const views = viewsOf(path);
    expectIntact(open(path).store.database, views);
  });

  test('ends up with the schema of a new history, so no applied migration has been edited', () => {
    const schemaOf = (path: string) =>
      rowsOf(open(path).store.database, 'SELECT name, sql FROM sqlite_schema');
    expect(schemaOf(copyOfFixture(fixture))).toEqual(schemaOf(':memory:'));
  });

  test('has runs that can still be shown, compared and judged', () => {
    const { store, pipeline } = open(copyOfFixture(fixture));
    const runs = [...readRunList(store, 100)];
    expect(runs.length).toBeGreaterThanOrEqual(8);
    for (const run of runs) {
      const rows = locateRun(store, run.runId);
      const views = [
        renderDetails(readRunDetails(rows, 20)),
        renderComparison(readRunComparison(locateRun(store, runs[0].runId), rows), 20),
        htmlOf(readRunPage(rows)),
      ];
      for (const view of views) expect(view).toContain(run.job);
      expect(views.join()).not.toMatch(/NaN|undefined/);

      markAllStale(rows);
      pipeline.review({ runId: run.runId, appId: run.id, backfill: true });
      const { findings, warnings } = pipeline.summaryOf({ runId: run.runId, appId: run.id });
      expect(warnings.join()).not.toContain('the rule failed');
      // Silences and repeats go by fingerprint.
      for (const { fingerprint } of run.findings)
        expect(findings).toContainEqual(expect.objectContaining({ fingerprint }));
    }
  });

  test('lets the service go on where it stopped', async () => {
    const { store, pipeline, posted } = open(copyOfFixture(fixture));
    expect(storedOffset(store, { topic: 'events', partition: 0 })).toBe('1000');
    expect(listQuarantine(store, 10)).toMatchObject([{ offset: '999' }]);
    expect(new Silences(store).active(Date.now())).toMatchObject([{ job: 'orders-*' }]);
    expect(fetchedRuns(store, { log: 's3://logs/app-2', version: 'one' })).toHaveLength(1);
    const shippingProgress = new ShippingProgress(store, 'events');
    expect([
      shippingProgress.get('s3://logs/app-1').events,
      shippingProgress.backlogEndOf('s3://logs/') === -Infinity,
    ]).toEqual([40, true]);

    await pipeline.alerts.drain();
    expect(posted.map(({ job }) => job)).toEqual(['failure-result-size']);

    const halfStored = await eventsOf('skew-below-threshold');
    expect(analyzeEvents(halfStored, pipeline)).toEqual(analyzeEvents(halfStored));
    expect(analyzeEvents(SERIES.at(-1), pipeline).findings).toContainEqual(
      expect.objectContaining({ rule: 'regression', cause: 'join-strategy' }),
    );
  });
});

test.each([['analyze', logPath('lab-coalesce')], ['history'], ['backup', 'copy.db']])(
  '%s refuses a history of a later format, and leaves it untouched',
  async (...args) => {
    const cli = newCli();
    const path = copyOfFixture(FIXTURES[0], cli.folder);
    new Database(path).exec('PRAGMA user_version = 999').close();
    const before = readFileSync(path);
    expect(await cli.run(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Upgrade shufflewatch'),
    });
    expect(readFileSync(path).equals(before)).toBe(true);
  },
);
