import { describe, expect, onTestFinished, test } from 'vitest';
import { looped, recording } from '../../bench/workload.js';
import { sideBySide } from '../../src/app/server/pages/side-by-side.js';
import { sum } from '../../src/base/statistics.js';
import { describeQuery } from '../../src/history/facts/identities.js';
import { Store } from '../../src/history/store.js';
import { mostChangedFirst } from '../../src/model/comparison.js';
import { changedProblems } from '../../src/report/changes.js';
import { Links } from '../../src/report/html/links.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readRunComparison } from '../../src/views/runs/comparison.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { listQueries } from '../../src/views/runs/queries.js';
import { SIDE_BY_SIDE } from '../../src/views/schemas/pages/side-by-side.js';
import { PAIRS_PER_PAGE } from '../../src/views/side-by-side/query-pairs.js';
import { readRunQueries } from '../../src/views/side-by-side/run-queries.js';
import { FIXED, ONE_A_SECOND, onDay, pairOf, pipelineWith, SLOW } from '../money/runs.js';
import { editing, replacingText, withSettings, without } from '../support/changes.js';
import { analyzeEvents, eventsIn, eventsOf, newPipeline } from '../support/corpus.js';
import { HOSTILE } from '../support/pages.js';
import { copyOfFixture } from '../support/stored-histories.js';

const series = (name: string) => eventsIn(`test/fixtures/series/${name}.zstd`);
const [USUAL, GROWN] = await Promise.all([series('usual-1'), series('grown')]);

function pagesOf(store: Store, before: string, after: string) {
  const answer = (format, more = {}) =>
    sideBySide.answer(store, { before, after, ...more }, format, new Links('./'));
  const markup = (more = {}) => answer('html', more).body.replace(/<(style|script)>.*?<\/\1>/gs, '');
  return {
    answer,
    markup,
    text: (more = {}) =>
      markup(more)
        .replace(/<[^>]*>/g, '')
        .replace(/&#39;/g, "'")
        .replace(/\s+/g, ' '),
    view: (more = {}) => SIDE_BY_SIDE.parse(JSON.parse(answer('json', more).body)),
    command: () => readRunComparison(locateRun(store, before), locateRun(store, after)),
  };
}

function compared(before, after, pipeline = newPipeline()) {
  const [first, second] = [before, after].map(
    (events, day) => analyzeEvents(onDay(day, events), pipeline).runId,
  );
  return { ...pagesOf(pipeline.store, first, second), first, second, store: pipeline.store };
}

describe('two runs side by side', () => {
  test.each([
    ['a join that outgrew its broadcast', async () => [USUAL, GROWN]],
    ['a rewrite of Parquet scans', () => pairOf('pipelines/or-join')],
  ])('agree with the command on %s', async (_, logs) => {
    const { view, command } = compared(...(await logs()));
    const [page, diff] = [view(), command()];
    expect(page).toMatchObject({
      ledger: diff.ledger,
      settings: diff.settings,
      queries: { count: diff.queries.length },
    });
    expect(page.queries.shown).toMatchObject(
      diff.queries.toSorted(mostChangedFirst).slice(0, PAIRS_PER_PAGE),
    );
    for (const run of ['before', 'after'])
      for (const measure of ['inputBytes', 'inputRecords'])
        expect(page[run][measure]).toBe(sum(diff.queries.map((query) => query[run]?.[measure] ?? 0)));
    const costsOf = ({ before, after }) => [
      before?.fingerprint,
      before?.cost,
      after?.fingerprint,
      after?.cost,
    ];
    const problems = Object.values(page.problems).flatMap(({ shown }) => shown);
    expect(problems.map(costsOf)).toEqual(changedProblems(diff).map(({ pair }) => costsOf(pair)));
  });

  test.each(['broadcast-failed-timeout', 'streaming-aggregate'])(
    'list the queries that the run lists of %s, also from half its log',
    async (name) => {
      const events = await eventsOf(name);
      const middle = Math.floor(events.length / 2);
      for (const part of [events, events.slice(0, middle), events.slice(middle)]) {
        const pipeline = newPipeline();
        const stored = locateRun(pipeline.store, analyzeEvents(part, pipeline).runId);
        const listed = listQueries(stored).filter(({ isTrivial }) => !isTrivial);
        expect(readRunQueries(stored)).toMatchObject(
          listed.map(({ scope, startedAt, ms }) => ({
            scope,
            startedAt,
            ms,
            signature: describeQuery(stored, scope).signature,
          })),
        );
      }
    },
  );

  test('count the input of a retried stage once', () => {
    const { store, view, command } = compared(USUAL, GROWN);
    const { inputRecords } = view().after;
    store.run(`INSERT INTO sw_stages (run, stage_id, attempt, scope, ended_at, profile)
      SELECT run, stage_id, 1, scope, ended_at, json_set(profile, '$.tasks', 0) FROM sw_stages`);
    expect(view().after.inputRecords).toBe(inputRecords);
    expect(sum(command().queries.map(({ after }) => after.inputRecords))).toBe(inputRecords);
  });

  test('open with what changed, and give each line of the ledger in money', async () => {
    const { text, view } = compared(SLOW, FIXED, await pipelineWith(ONE_A_SECOND));
    const { ledger } = view();
    expect(text()).toMatch(
      /The second run took \d+% less time and held \d+% less core time \(-[\d.]+ EUR, mostly idle for lack of tasks\), on the same input\./,
    );
    const [, amount] = /idle for lack of tasks[^E]*(-[\d.]+) EUR/.exec(text().split('In money')[1]);
    expect(Number(amount)).toBeCloseTo(ledger.core.tooFewTasks / 1000, -0.1);
    expect(text()).toMatch(/Gone from the second run \w+ low-parallelism/);
  });

  test('say that the second run failed before any figure, and do not call its missing problems fixed', async () => {
    const { text } = compared(SLOW, await eventsOf('failure-out-of-memory'));
    expect(text()).toContain('The second run failed, where the first succeeded; it took');
    expect(text()).toContain('these may not be fixed');
  });

  test('do not split the core time of a run that lacks events', () => {
    const { text, markup } = compared(SLOW, without((event) => event.Event === EVENT.applicationEnd)(FIXED));
    expect(text()).toContain('as far as the events go');
    expect(markup()).not.toContain('tooFewTasks');
  });

  test('give an input that a task did not report as unknown', () => {
    const unreported = editing('taskEnd', (event) => delete event['Task Metrics']['Input Metrics']);
    const { before, after } = compared(USUAL, unreported(structuredClone(USUAL))).view();
    expect(before.inputRecords).toBeGreaterThan(0);
    expect(after).toMatchObject({ inputBytes: null, inputRecords: null });
  });

  test('show a changed setting once, and the changed join with its plans and the addresses of its stages', () => {
    const { view, markup, first, second } = compared(
      USUAL,
      withSettings({ 'spark.sql.files.maxPartitionBytes': '1g' })(structuredClone(GROWN)),
    );
    expect(markup().match(/spark\.sql\.files\.maxPartitionBytes/g)).toHaveLength(1);
    const { ids, stages } = view().queries.shown.find(({ changes }) =>
      changes.join().includes('is now a sort-merge join'),
    );
    expect(
      markup()
        .match(/<del>.*?<\/del>/g)
        .join(),
    ).toContain('BroadcastHashJoin');
    expect(
      markup()
        .match(/<ins>.*?<\/ins>/g)
        .join(),
    ).toContain('SortMergeJoin');
    expect(markup()).toContain(`runs/${first}/queries/${ids.before}"`);
    expect(markup()).toContain(`runs/${second}/stages/${stages[0].after.id}"`);
  });

  test('keep a setting with its queries unless all of them changed it', () => {
    const ids = compared(USUAL, USUAL)
      .view()
      .queries.shown.map(({ after }) => after.id);
    const whereChanged = (chosen) => {
      const set = editing('queryStart', (event) => {
        if (chosen.includes(event.executionId)) event.modifiedConfigs['spark.sql.shuffle.partitions'] = '7';
      });
      const { settings, queries } = compared(USUAL, set(structuredClone(USUAL))).view();
      return [settings.length, queries.shown.filter((query) => query.settings.length > 0).length];
    };
    expect(whereChanged(ids)).toEqual([1, 0]);
    expect(whereChanged(ids.slice(0, -1))).toEqual([0, ids.length - 1]);
  });

  test('lead to every query of a long run, by page, by search and by id', async () => {
    const events = await recording('plan-no-shuffle');
    const loop = (times) => [...looped(events, times)].map((envelope) => JSON.parse(envelope.json()));
    const { view, answer, command } = compared(loop(12), loop(14));
    const all = [1, 2].flatMap((page) => view({ page: String(page) }).queries.shown);
    expect(new Set(all.map(({ ids }) => ids.after)).size).toBe(command().queries.length);
    expect(all.slice(0, 2).map(({ before }) => before)).toEqual([null, null]);

    const last = all.at(-1);
    expect(last.plans).toBeNull();
    expect(view({ afterQuery: last.ids.after, beforeQuery: '' }).queries.shown).toMatchObject([
      { ids: last.ids, plans: { before: expect.any(String), after: expect.any(String) } },
    ]);
    const unrelated = { before: last.ids.before, after: all[0].ids.after };
    expect(view({ beforeQuery: unrelated.before, afterQuery: unrelated.after }).queries.shown).toMatchObject([
      { ids: unrelated },
    ]);
    expect(view({ search: last.ids.after }).queries.shown.map(({ ids }) => ids)).toContainEqual(last.ids);
    expect(view({ search: 'no such text' }).queries.count).toBe(0);

    expect(answer('json', { page: '3' }).status).toBe(404);
    expect(answer('json', { afterQuery: '999' }).status).toBe(404);
    expect(answer('json', { before: 'nothing' }).status).toBe(404);
    expect(answer('json', { before: undefined })).toEqual({ status: 400, message: 'before is missing.' });
  });

  test("keep users' text as text", () => {
    const hostile = replacingText(/customer_id/g, JSON.stringify(HOSTILE).slice(1, -1));
    const { markup } = compared(
      USUAL,
      withSettings({ 'spark.sql.shuffle.partitions': HOSTILE })(hostile(GROWN)),
    );
    expect(markup({ search: HOSTILE })).not.toMatch(/<img|<script/);
    expect(markup()).toContain('&#60;img');
    expect(markup()).not.toMatch(/<img|<script/);
  });

  test('are sound for runs that the last release stored', () => {
    const store = Store.open(copyOfFixture('format-8.db.zstd'));
    onTestFinished(() => store.close());
    const runIds = store.column<string>('SELECT run_id FROM sw_runs');
    for (const [index, runId] of runIds.entries()) {
      const { view, markup, command } = pagesOf(store, runIds.at(index - 1), runId);
      expect(view().queries.count).toBe(command().queries.length);
      expect(markup()).toContain('A run has no ledger');
      expect(markup()).not.toMatch(/NaN|Infinity|undefined|\[object/);
    }
  });
});
