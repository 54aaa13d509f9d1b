/** Every kind of page, of a history in which each name, plan and error tries to become markup. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as PAGES from '../../../src/app/server/pages/all.js';
import { editing, replacingText, withSettings } from '../../support/changes.js';
import { eventsIn, eventsOf } from '../../support/corpus.js';
import {
  describeWithBrowser,
  expectAccessible,
  expectKeyboardToReachAll,
  HOSTILE,
  serve,
} from '../../support/pages.js';
import { cliWith, rerun } from '../../support/runs.js';

const IN_JSON = JSON.stringify(HOSTILE).slice(1, -1);
const LONG = HOSTILE + 'W'.repeat(300);

function hostile(events, at: string) {
  return [
    replacingText(/Range \(/g, `Range (${IN_JSON}`),
    replacingText(
      /(?<="(?:Host|Stage Name|Removed Reason|Loss Reason|Description|Message|Failure Reason)":")/g,
      IN_JSON,
    ),
    replacingText(/(?<="Executor ID":")(?=\d)/g, IN_JSON),
    editing('queryStart', (event) => (event.description = LONG)),
    editing('applicationStart', (event) => Object.assign(event, { 'App ID': HOSTILE + at })),
    withSettings({ 'spark.sql.session.timeZone': HOSTILE + at }),
  ].reduce((changed, change) => change(changed), rerun(events, { job: HOSTILE, at, user: HOSTILE }));
}

describeWithBrowser('every page', (newTab) => {
  test('keeps text as text, passes axe in light and dark on a phone and a desktop, and works by keyboard', async () => {
    const crash = fileURLToPath(
      new URL('../../fixtures/field/failures-4.1/fetch-fails-after-heap.zstd', import.meta.url),
    );
    const cli = cliWith([
      hostile(await eventsOf('skew-full-outer'), '2026-03-01'),
      hostile(await eventsOf('skew-full-outer-fixed'), '2026-03-02'),
      hostile(await eventsIn(crash), '2026-03-03'),
    ]);
    writeFileSync(join(cli.folder, 'prices.yaml'), 'prices: { coreHour: 40 }');
    const [skewed, fixed, failed] = cli.runs.map(({ runId }) => runId);
    const reportOf = async (run: string) =>
      pathToFileURL(join(cli.folder, (await cli.json(['report', run, '--config', 'prices.yaml'])).file)).href;
    const reports = [await reportOf(skewed), await reportOf(failed)];
    const { url, json } = await serve(cli);
    const [{ query, stage, fingerprint }] = cli.runs[0].findings;
    const [lost] = (await json(`/api/runs/${failed}/executors?search=lost`)).executors.shown;

    const paths: Record<keyof typeof PAGES, string[]> = {
      overview: [
        `/?search=${encodeURIComponent(cli.runs[0].job)}`,
        '/?list=owners',
        '/?list=rules',
        '/?list=failures',
      ],
      job: [`/job?run=${fixed}`],
      sideBySide: [`/diff?before=${skewed}&after=${fixed}`],
      run: [`/runs/${skewed}`, `/runs/${failed}`],
      failures: [`/runs/${failed}/failures`],
      problems: [`/runs/${skewed}/findings`],
      problem: [`/runs/${skewed}/findings/${fingerprint}`],
      queries: [`/runs/${skewed}/queries?sort=tail`],
      query: [`/runs/${skewed}/queries/${query}`],
      stages: [`/runs/${failed}/stages`],
      stage: [`/runs/${skewed}/stages/${stage}`],
      executors: [`/runs/${failed}/executors`],
      executor: [`/runs/${failed}/executors/${encodeURIComponent(lost.id)}`],
    };
    expect(Object.keys(paths).sort()).toEqual(Object.keys(PAGES).sort());

    const { page, complaints, requests } = await newTab();
    const addresses = [...Object.values(paths).flatMap((each) => each.map((path) => url + path)), ...reports];
    for (const address of addresses) {
      expect((await page.goto(address)).status(), address).toBe(200);
      await page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))");
      expect(await page.locator('body').textContent(), address).toContain('<script>alert(');
      expect(await page.locator('script, img, [onerror]').count(), address).toBe(1);
      await expectKeyboardToReachAll(page);
      await expectAccessible(page);
    }
    expect(complaints).toEqual([]);
    expect(requests).toEqual(addresses.map((address) => new URL(address).href));

    await page.goto(`${url}/runs/${encodeURIComponent(`no ${HOSTILE}`)}`);
    expect(await page.locator('main').textContent()).toContain(HOSTILE);
    await expectAccessible(page);
  }, 300_000);
});
