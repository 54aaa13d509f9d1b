import { describe, expect, test } from 'vitest';
import { stageTimeline } from '../../../src/report/html/charts/timeline.js';
import { widthsToClear } from '../../../src/report/html/cores/labels.js';
import { sizeCurve } from '../../../src/report/html/cores/size-curve.js';
import { coreTimeline } from '../../../src/report/html/cores/timeline.js';
import { Links } from '../../../src/report/html/links.js';
import { RunLinks } from '../../../src/report/html/run-links.js';
import { readCores } from '../../../src/views/run-page/cores.js';
import { locateRun } from '../../../src/views/runs/locate.js';
import { analyzeEvents, newPipeline } from '../../support/corpus.js';
import { loopLog } from '../../support/loop-log.js';

const SERVED = new RunLinks('r', new Set(), new Links('/'));
const OFFLINE = new RunLinks('r', new Set());

function timelineOf(options = {}) {
  const pipeline = newPipeline();
  return readCores(locateRun(pipeline.store, analyzeEvents(loopLog(options), pipeline).runId)).timeline;
}
const unescaped = (text: string) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
const textOf = (markup) => unescaped(String(markup).replace(/<[^>]*>/g, '')).replace(/\s+/g, ' ');
const linksOf = (markup) =>
  [...String(markup).matchAll(/href="([^"]*)"\s*><title>([^<]*)/g)].map(([, to, title]) => [
    to,
    unescaped(title),
  ]);

describe('the timeline', () => {
  test('links queries, gaps and lost executors to their pages, and says what each is', () => {
    const markup = coreTimeline(timelineOf({ queries: 2, failing: [1], text: 'gone' }), SERVED);
    expect(linksOf(markup)).toEqual([
      ['/runs/r/executors/2', 'Executor 2, lost after 900 ms: gone'],
      ['/runs/r/queries/1', '1 s on the driver alone, before a stage of Query 1'],
      ['/runs/r/queries/0', '100 ms on the driver alone, before a stage of Query 0'],
      ['/runs/r/queries/0', 'Query 0, 1.2 s: gone'],
      ['/runs/r/queries/1', expect.stringMatching(/^Query 1, failed after 1.2 s/)],
    ]);
    expect(textOf(markup)).toContain('Tasks used 41% of the core time that the run held, on up to 8 cores.');
    expect(textOf(markup)).toContain('× Query 1');
  });

  test('draws areas that are as large as the core time', () => {
    const timeline = timelineOf();
    const areas = [...String(coreTimeline(timeline, OFFLINE)).matchAll(/ d="M0 200([^"]*)"/g)].map(
      ([, path]) => {
        let [area, x, y] = [0, 0, 200];
        for (const [, nextX, nextY] of path.matchAll(/H([\d.]+)V([\d.]+)/g))
          [area, x, y] = [area + (nextX - x) * (200 - y), Number(nextX), Number(nextY)];
        return (area / 200_000) * timeline.peakCores * (timeline.ms / 1000);
      },
    );
    expect(areas).toEqual([expect.closeTo(51.6, 0.5), expect.closeTo(24, 0.5)]);
  });

  test('leads from merged queries to the list, and in a report links to nothing that it leaves out', () => {
    const timeline = timelineOf({ queries: 70 });
    expect(String(coreTimeline(timeline, SERVED))).toContain('<a href="/runs/r/queries">10 more</a>');
    expect(String(coreTimeline(timeline, OFFLINE))).not.toContain('href');
  });

  test('says when it is behind the run, and why it is missing', () => {
    expect(textOf(coreTimeline({ ...timelineOf(), isBehind: true }, SERVED))).toContain('last review');
    expect(textOf(coreTimeline(null, SERVED))).toContain('too large');
  });
});

describe('the curve', () => {
  const runs = [
    { cores: 4, wallMs: 100_000, heldCoreMs: 400_000 },
    { cores: 8, wallMs: 50_000, heldCoreMs: 400_000 },
    { cores: 16, wallMs: 49_000, heldCoreMs: 784_000 },
  ];
  const on = (today) => ({ measured: today, replayed: today, runs, enough: runs[1], notes: [] });

  test.each([
    [
      2,
      "8 cores would be enough, in place of today's 16: the run would take 50 s (+2%) and hold 6.7 min of core time (-49%).",
    ],
    [
      0,
      "More cores would be faster than today's 4, up to 8: there the run would take 50 s (-50%) and hold 6.7 min of core time (no change).",
    ],
    [
      1,
      "Today's size of 8 cores is enough: more would save next to no time, and on 4 the run would take 100 s (+100%)",
    ],
  ])('says what it means: %#', (today, sentence) => {
    expect(textOf(sizeCurve(on(runs[today]), null, 'succeeded'))).toContain(sentence);
  });

  test('does not advise more cores for a small gain', () => {
    const text = textOf(
      sizeCurve({ ...on(runs[1]), enough: { ...runs[2], wallMs: 46_000 } }, null, 'succeeded'),
    );
    expect(text).toContain(
      "More cores than today's 8 would save little: on 16 the run would take 46 s (-8%)",
    );
  });

  test('gives money where the run has a price', () => {
    const text = textOf(sizeCurve(on(runs[2]), { currency: 'EUR', heldCoreHour: 9 }, 'succeeded'));
    expect(text).toContain('and cost 1.00 EUR (-49%)');
    expect(text).toContain('16 cores today49 s13.1 min1.96 EUR');
  });

  test('says in a line why there is none', () => {
    const refused = { ...on(runs[0]), runs: [], enough: null, cannotModel: 'It ran no task.' };
    expect(textOf(sizeCurve(refused, null, 'succeeded'))).toContain('cannot model this run. It ran no task.');
    expect(textOf(sizeCurve(null, null, 'succeeded'))).toContain('shufflewatch simulate');
  });
});

test('a label that would cover a more important one shows only on charts wide enough for both', () => {
  const labels = [0.5, 0.6, 0.45, 0.51].map((at) => ({ text: '12.5 s', at, anchor: 'middle' }));
  expect(widthsToClear(labels)).toEqual(['from-narrow', 'from-medium', undefined, undefined]);
});

test("a query's chart links each stage, and leads to the stages that it leaves out", () => {
  const stage = { id: 7, attempt: 0, label: '', status: 'succeeded', plannedTasks: 1, waitedMs: null };
  const timeline = {
    ...{ ms: 100, stages: [{ ...stage, startMs: 0, ms: 50 }], otherStages: { count: 2, spans: [] } },
    ...{ gaps: { count: 0, ms: 0, spans: [] }, replans: null },
  };
  const markup = String(stageTimeline(timeline, SERVED, '3'));
  expect(markup).toContain('<a href="/runs/r/stages/7">Stage 7</a>');
  expect(markup).toContain('<a href="/runs/r/stages?query=3">2 more stages</a>');
});
