import { describe, expect, test } from 'vitest';
import { WHOLE_APPLICATION } from '../../../src/analyzers/findings/place.js';
import { queryRule } from '../../../src/analyzers/rule.js';
import { terminalChannel } from '../../../src/app/channels.js';
import { DEFAULT_CONFIG } from '../../../src/app/config.js';
import { Pipeline } from '../../../src/app/pipeline.js';
import { MINUTE_MS } from '../../../src/base/time-spans.js';
import { readLargest } from '../../../src/history/ledger/largest.js';
import { Store } from '../../../src/history/store.js';
import { reportPage } from '../../../src/report/html/pages/report.js';
import { readRunReport } from '../../../src/views/run-page/report.js';
import { readRunPage } from '../../../src/views/run-page/run-page.js';
import { analyzeEvents } from '../../support/corpus.js';
import { htmlOf, idsIn, linksIn, siteOf, wordsOf } from '../../support/site.js';
import { halfWasted, partsOfRun } from '../../support/wasteful-runs.js';

/** Finds a tenth of every other query to be waste, and each time as a problem of its own. */
const inManyPlaces = queryRule({
  name: 'in-many-places',
  description: 'A small waste that many queries have',
  causes: [null],
  needs: [],
  thresholds: {},
  check: ({ id, stages }) =>
    (id > 0 ? stages : []).map((stage) => ({
      cause: null,
      stage: stage.id,
      summary: 'It could be a little shorter.',
      place: { ...WHOLE_APPLICATION, tables: [String(id).replace(/\d/g, (digit) => 'abcdefghij'[digit])] },
      evidence: {},
      impact: {
        kind: 'saving',
        changes: [{ kind: 'shorten', stage: stage.id, share: 0.1 }],
        upperBound: false,
      },
      remedy: { text: 'Do a little less.' },
    })),
});

function storedWith(steps, rules = [halfWasted, inManyPlaces]) {
  const store = Store.open(':memory:');
  const pipeline = new Pipeline(
    store,
    terminalChannel(() => {}),
    DEFAULT_CONFIG,
    [],
    undefined,
    rules,
  );
  return { store, run: 1, runId: analyzeEvents(partsOfRun(steps).flat(), pipeline).runId };
}

const times = (count: number, step) => Array.from({ length: count }, (_, i) => step(i));

describe('a waste in 40 places, each smaller than one other problem', () => {
  const stored = storedWith([
    { ms: 10 * MINUTE_MS, isWasteful: true },
    ...times(40, () => ({ ms: 2 * MINUTE_MS })),
  ]);
  const page = htmlOf(readRunPage(stored));

  test('is the first thing to fix, with the sum of its savings', () => {
    expect(wordsOf(page)).toMatch(
      /Fix first .*?in-many-places in 40 places Saves about 8 min of the run \(9%\) and 32 min of core time \(9%\).*? half-wasted Saves about 5 min of the run/,
    );
  });

  test('has one card, which leads to all its places', async () => {
    expect(page.match(/class="card finding"/g)).toHaveLength(2);
    expect(wordsOf(page)).toContain('The same in 39 more places');
    const all = linksIn(page).find((link) => link.includes('kind='));
    expect((await siteOf(stored.store).json(all.slice(1))).findings.count).toBe(40);
  });
});

test('a line of the ledger leads to the queries and the stages in its order', () => {
  const stored = storedWith([{ ms: MINUTE_MS }, { ms: MINUTE_MS, gapMs: MINUTE_MS }]);
  const links = linksIn(htmlOf(readRunPage(stored))).map((link) =>
    link.replace(`./runs/${stored.runId}/`, ''),
  );
  expect(links).toEqual(
    expect.arrayContaining(['queries?sort=work', 'stages?sort=work', 'queries?sort=noJob', 'stages/1']),
  );
  expect(links).not.toContain('stages?sort=noJob');
});

describe('a run of 1,100 queries', () => {
  const stored = storedWith(
    times(1100, (i) => ({ ms: 1000 + i, gapMs: i === 3 ? MINUTE_MS : 10 })),
    [],
  );

  test("keeps its ledger's largest parts, which are those that a search finds", () => {
    const kept = readLargest(stored);
    expect(stored.store.run('UPDATE sw_ledgers SET largest = NULL WHERE largest NOT NULL')).toBe(1);
    expect(readLargest(stored)).toEqual(kept);
    expect(kept.stages).toEqual([1099, 1098, 1097, 1096, 1095]);
  });

  test('has a report with the costliest and those that it names, which says what it leaves out', () => {
    const report = reportPage(readRunReport(stored));
    expect(idsIn(report)).toEqual(
      expect.arrayContaining(['query-1099', 'query-900', 'query-3', 'stage-1099']),
    );
    expect(idsIn(report)).not.toContain('query-500');
    expect(wordsOf(report)).toMatch(/2\d\d of 1,100 queries are listed.*20 of 1,100 queries are charted/);
  });

  test('has a report under 5 MB however large its queries are, and charts as many as fit', () => {
    const report = readRunReport(stored);
    const details = report.run.details.map((query) => ({ ...query, description: '<'.repeat(100_000) }));
    const page = reportPage({ ...report, run: { ...report.run, details } });
    expect(Buffer.byteLength(page)).toBeLessThan(5e6);
    expect(wordsOf(page)).toMatch(/ [78] of 1,100 queries are charted/);
  });
});
