import { expect, test } from 'vitest';
import { sizeCurve } from '../../../src/report/html/cores/size-curve.js';
import { coreTimeline } from '../../../src/report/html/cores/timeline.js';
import { html } from '../../../src/report/html/html.js';
import { Links } from '../../../src/report/html/links.js';
import { page as pageOf } from '../../../src/report/html/page.js';
import { RunLinks } from '../../../src/report/html/run-links.js';
import { readCores } from '../../../src/views/run-page/cores.js';
import { locateRun } from '../../../src/views/runs/locate.js';
import { analyzeEvents, newPipeline } from '../../support/corpus.js';
import { loopLog } from '../../support/loop-log.js';
import { describeWithBrowser, DESKTOP, HOSTILE, PHONE } from '../../support/pages.js';

/** The pairs of visible labels that cover each other. */
function collisions() {
  const labels = [...document.querySelectorAll('text')]
    .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }))
    .filter(({ box }) => box.width > 0);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < a.height / 2;
  return labels.flatMap((a, index) =>
    labels.slice(index + 1).flatMap((b) => (overlap(a.box, b.box) ? `${a.text} and ${b.text}` : [])),
  );
}

describeWithBrowser('the charts of cores', (newTab) => {
  test('keep their labels apart at each width, and their marks can be reached by keyboard', async () => {
    const pipeline = newPipeline();
    const { runId } = analyzeEvents(
      loopLog({ queries: 9, tasks: 16, failing: [3, 4], text: HOSTILE }),
      pipeline,
    );
    const { timeline, simulation } = readCores(locateRun(pipeline.store, runId));
    const links = new RunLinks('r', new Set(), new Links('/'));
    const charts = [
      coreTimeline(timeline, links),
      sizeCurve(simulation, { currency: 'EUR', heldCoreHour: 1 }, 'succeeded'),
    ];
    const { page, complaints } = await newTab();
    await page.setContent(pageOf({ title: 'Cores' }, [html`<h1>Cores</h1>`, charts]));

    for (const viewport of [PHONE, { ...PHONE, width: 640 }, DESKTOP]) {
      await page.setViewportSize(viewport);
      expect(await page.evaluate(collisions), `${viewport.width} wide`).toEqual([]);
      expect(await page.locator('.query-bar.failed text:visible').count()).toBe(2);
    }
    await page.keyboard.press('Tab');
    expect(await page.locator(':focus').getAttribute('href')).toBe('/runs/r/executors/2');
    expect(await page.locator(':focus title').textContent()).toContain(HOSTILE);
    expect(complaints).toEqual([]);
  });
});
