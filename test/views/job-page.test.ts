import { describe, expect, test } from 'vitest';
import { Links } from '../../src/report/html/links.js';
import { jobPage } from '../../src/report/html/pages/job.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readJobPage } from '../../src/views/jobs/job.js';
import { RUNS_PER_PAGE } from '../../src/views/paging.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { readPreviousRun } from '../../src/views/runs/previous-run.js';
import { readSavings } from '../../src/views/savings/savings.js';
import { JOB_PAGE } from '../../src/views/schemas/pages/jobs.js';
import { FIXED, ONE_A_SECOND, onDay, pipelineWith, SLOW } from '../money/runs.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';

const BARE = SLOW.filter(({ Event }) => [EVENT.applicationStart, EVENT.applicationEnd].includes(Event));
const diffOf = (before: string, after: string) => `href="./diff?before=${before}&#38;after=${after}"`;

function historyOf(logs, pipeline = newPipeline()) {
  const runs = logs.map((events) => analyzeEvents(events, pipeline));
  const view = (job = 'orders', page = 1) => JOB_PAGE.parse(readJobPage(pipeline.store, job, page));
  const markup = (job = 'orders', page = 1) =>
    jobPage(view(job, page), new Links('./')).replace(/<(style|script)>.*?<\/\1>/gs, '');
  return { runs, ids: runs.map(({ runId }) => runId), store: pipeline.store, view, markup };
}

describe("a job's page", async () => {
  const logs = [SLOW, FIXED, FIXED, SLOW, await eventsOf('failure-out-of-memory')];
  const daily = logs.map((events, day) => onDay(day, events));

  test("stacks each run's ledger on one scale, and crosses the run that failed", () => {
    const { runs, markup } = historyOf(daily);
    const [ledgers] = /<svg\s+class="ledgers".*?<\/svg>/s.exec(markup());
    const heights = ledgers
      .split('<a ')
      .slice(1)
      .map((column) =>
        [...column.matchAll(/height="([\d.]+)%"/g)].reduce((total, [, height]) => total + Number(height), 0),
      );
    const held = runs.map(({ ledger }) => ledger.heldCoreMs);
    expect(heights).toEqual(held.map((ms) => expect.closeTo((100 * ms) / Math.max(...held), 0)));
    expect(markup().match(/>×</g)).toHaveLength(1);
  });

  test('marks a fix with what it saved and what was predicted, and the run in which the problem came back', async () => {
    const { ids, store, view, markup } = historyOf(daily, await pipelineWith(ONE_A_SECOND));
    const { fixes } = readSavings(store, 10);
    expect(view().fixes).toMatchObject({ ...fixes, count: 1 });
    expect(markup()).toMatch(/Fix 1<tspan>: saved [\d.]+ EUR/);
    expect(markup()).toMatch(/Saved [\d.]+ EUR .* in 2 runs\. Predicted: [\d.]+ EUR/);
    expect(markup()).toContain(`${diffOf(ids[0], ids[1])}>Before and after fix 1`);
    expect(markup()).toMatch(/class="undone" x1="30%"/);
    expect(markup()).toContain(`came back on <a ${diffOf(ids[2], ids[3])}`);
  });

  const figureOf = (markup: string, label: string) =>
    new RegExp(`<dt>${label}</dt>\\s*<dd>(.*?)</dd>`).exec(markup)?.[1];

  test("adds up only the prices in the history's currency, and says how many runs have one", async () => {
    const { store, view, markup } = historyOf([daily[0], daily[3]], await pipelineWith(ONE_A_SECOND));
    const [{ wastedMoney }] = view().runs.shown;
    expect(parseFloat(figureOf(markup(), 'Wasted'))).toBeCloseTo(2 * wastedMoney, 1);
    store.run("UPDATE sw_rates SET currency = 'JPY' WHERE run = 1");
    expect(parseFloat(figureOf(markup(), 'Wasted in the 1 with a price'))).toBeCloseTo(wastedMoney, 1);
    expect(view().problems.shown).toMatchObject([{ runs: 2, wastedMoney }]);
  });

  test('does not count a run without a known end as one that did not fail, and explains its pale bar', () => {
    const cut = SLOW.slice(0, SLOW.findIndex(({ Event }) => Event === EVENT.taskEnd) + 1);
    const markup = historyOf([daily[4], onDay(5, cut)]).markup();
    expect(figureOf(markup, 'Failed')).toBe('1 of 1');
    expect(/<ul class="legend">.*?<\/ul>/s.exec(markup)[0]).toContain('pale');
  });

  test('leads from a problem to its page in the latest run that had it', () => {
    const { runs, markup } = historyOf(daily.slice(0, 2));
    expect(markup()).toContain(`href="./runs/${runs[0].runId}/findings/${runs[0].findings[0].fingerprint}"`);
  });

  test('has only its own fixes, even if its name reads as a pattern', () => {
    const { view } = historyOf([onDay(0, SLOW), onDay(1, FIXED), onDay(2, BARE, { job: 'ord*' })]);
    expect([view('orders').fixes.count, view('ord*').fixes.count]).toEqual([1, 0]);
  });

  test('does not offer to compare a run that retention has removed', () => {
    const { store, ids, markup } = historyOf([onDay(0, SLOW), onDay(1, FIXED)]);
    store.run('DELETE FROM sw_runs WHERE run_id = ?', ids[0]);
    expect(markup()).toContain('Fix 1');
    expect(markup()).not.toContain('diff?');
  });

  test('leads from each run to the one before it, across pages, and offers the latest run on every page', () => {
    const days = Array.from({ length: RUNS_PER_PAGE + 2 }, (_, day) => day);
    // They are read newest first, and another job runs between them.
    const { ids, store, markup } = historyOf([
      ...days.toReversed().map((day) => onDay(day, BARE)),
      onDay(0.5, BARE, { job: 'other' }),
    ]);
    expect(ids.map((id) => readPreviousRun(locateRun(store, id)))).toEqual([...ids.slice(1, -1), null, null]);
    expect(markup()).toContain(diffOf(ids[RUNS_PER_PAGE], ids[RUNS_PER_PAGE - 1]));
    expect(markup('orders', 2)).toContain(`<option value="${ids[0]}"`);
    expect(markup()).not.toMatch(/NaN|Infinity|undefined|\[object/);
  });
});
