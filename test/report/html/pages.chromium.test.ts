import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { eventsOf } from '../../support/corpus.js';
import { describeWithBrowser, PHONE, serve } from '../../support/pages.js';
import { cliWith, rerun } from '../../support/runs.js';

const runOf = async (recording: string, job = recording, at = '2026-03-02') =>
  rerun(await eventsOf(recording), { job, at });

describeWithBrowser('the pages', (newTab) => {
  async function openReport(recording: string, options = {}) {
    const cli = cliWith([await runOf(recording)]);
    const { file } = await cli.json(['report', cli.runs[0].runId]);
    const tab = await newTab({ offline: true, ...options });
    await tab.page.goto(pathToFileURL(join(cli.folder, file)).href);
    return { ...tab, finding: cli.runs[0].findings[0] };
  }

  test('a report opens offline, loads nothing, and shows the finding and its fix', async () => {
    const { page, finding, requests, complaints } = await openReport('broadcast-demoted-size');

    expect(await page.locator('#findings h2').innerText()).toBe('1 finding');
    const card = await page.locator('.finding').innerText();
    expect(card).toContain(finding.summary);
    expect(card).toContain('spark.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", "8m")');
    expect(await page.locator('.finding').textContent()).toContain(finding.remedy.forms.sql);
    expect(await page.locator('a:not([href^="#"])').count()).toBe(0);
    expect(requests).toEqual([page.url()]);
    expect(complaints).toEqual([]);

    await page
      .locator('.finding')
      .getByRole('link', { name: /^query/ })
      .click();
    expect(await page.locator(':target h2').innerText()).toContain(`Query ${finding.query}`);
    expect(await page.locator('.query .lane:has(.flagged) b').innerText()).toBe(`Stage ${finding.stage}`);
    expect(await page.locator('.shuffle').first().innerText()).toMatch(/before\s+16 ×.*after\s+2 ×/s);
  });

  test("a report's ledger leads to a stage, and its tables are sorted and searched, all by keyboard", async () => {
    const { page } = await openReport('skew-full-outer');
    const stages = () =>
      page.locator('#stages tbody tr:visible td:first-child > a:first-child').allInnerTexts();
    const line = page.locator('.line', { hasText: 'in stages' });
    await line.locator('summary').press('Enter');
    await page.keyboard.press('Tab');
    const name = await page.locator(':focus').innerText();
    await page.keyboard.press('Enter');
    expect((await page.locator('tr:target').innerText()).toLowerCase()).toContain(name.split(',')[0]);

    const byCost = await stages();
    const byId = byCost.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    expect(byCost).not.toEqual(byId);
    const title = page.locator('#stages').getByRole('button', { name: /^Stage/ });
    await title.press('Enter');
    expect(await stages()).toEqual(byId);
    await title.press('Space');
    expect(await stages()).toEqual(byId.toReversed());
    await page.locator('#stages').getByRole('button', { name: 'Core time held' }).press('Enter');
    expect(await stages()).toEqual(byCost);

    await page.getByLabel('Search stages').pressSequentially('sortmergejoin');
    expect(await stages()).toHaveLength(1);
    expect(await page.locator('#stages').getByRole('status').innerText()).toBe(
      `1 of ${byCost.length} rows match`,
    );
  });

  test('a button copies a fix exactly', async () => {
    const { page } = await openReport('broadcast-demoted-size', {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const fix = page.locator('.finding .snippet').first();
    await fix.getByRole('button', { name: 'Copy' }).press('Enter');
    await fix.getByText('Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
      await fix.locator('code').textContent(),
    );
  });

  test('a replaced join stands beside its replacement, and above it on a phone', async () => {
    const { page } = await openReport('broadcast-demoted-size');
    await page.getByText('Initial Plan against Final Plan').click();
    const boxes = () =>
      Promise.all(
        ['del:has-text("BroadcastHashJoin")', 'ins:has-text("SortMergeJoin")'].map((line) =>
          page.locator(line).boundingBox(),
        ),
      );

    let [before, after] = await boxes();
    expect(after.y).toBe(before.y);
    expect(after.x).toBeGreaterThan(before.x);

    await page.setViewportSize(PHONE);
    [before, after] = await boxes();
    expect(after.x).toBe(before.x);
    expect(after.y).toBeGreaterThan(before.y);

    await page.getByLabel('Wrap long lines').check();
    expect((await boxes())[0].height).toBeGreaterThan(1.5 * before.height);
  });

  test('a giant row is drawn far above the diagonal, and a hot key far along it', async () => {
    /** From the bottom left corner, in shares of the chart. */
    async function heaviestTask(recording: string) {
      const chart = (await openReport(recording)).page.locator('.scatter:has(.flagged) svg').first();
      const [frame, dot] = [await chart.boundingBox(), await chart.locator('.heaviest').boundingBox()];
      return { right: (dot.x - frame.x) / frame.width, up: 1 - (dot.y - frame.y) / frame.height };
    }
    const [giantRow, hotKey] = [
      await heaviestTask('row-giant-string'),
      await heaviestTask('skew-full-outer'),
    ];

    expect(giantRow.up - giantRow.right).toBeGreaterThan(0.5);
    expect(Math.abs(hotKey.up - hotKey.right)).toBeLessThan(0.1);
    expect(hotKey.right).toBeGreaterThan(0.7);
  });

  test("the timeline draws the driver's gaps between the stages", async () => {
    const { page } = await openReport('skew-full-outer');
    const stages = await Promise.all(
      (await page.locator('.query .lane .bar:not(.gap)').all()).map((bar) => bar.boundingBox()),
    );
    const gaps = await Promise.all((await page.locator('.query .gap').all()).map((bar) => bar.boundingBox()));

    expect(gaps).toHaveLength(2);
    for (const middle of gaps.map(({ x, width }) => x + width / 2))
      expect(stages.filter(({ x, width }) => x < middle && middle < x + width)).toEqual([]);
  });

  test('a reader signs in, and goes by keyboard and without the script from the overview to the costliest stage', async () => {
    const cli = cliWith([
      await runOf('skew-full-outer-fixed', 'orders', '2026-03-01'),
      await runOf('skew-full-outer', 'orders', '2026-03-02'),
      await runOf('coalesce-worked', 'archive', '2026-03-03'),
    ]);
    const password = 'a-token-of-enough-length';
    const { url } = await serve(cli, { SHUFFLEWATCH_PAGES_TOKEN: password });
    const { page } = await newTab({
      httpCredentials: { username: 'anyone', password },
      javaScriptEnabled: false,
    });
    const jobs = () => page.locator('.subject').allInnerTexts();
    const follow = async (name: string | RegExp, address: RegExp) => {
      await page.getByRole('link', { name }).first().press('Enter');
      await page.waitForURL(address);
    };
    const search = async (text: string) => {
      await page.getByRole('searchbox').pressSequentially(`${text}\n`);
      await page.waitForURL(new RegExp(`search=${text}`));
    };

    await page.goto(url);
    expect(await jobs()).toEqual(['orders', 'archive']);
    await search('ORD');
    expect(await jobs()).toEqual(['orders']);
    await follow('orders', /job\?/);
    await page
      .getByRole('table', { name: 'Runs' })
      .getByRole('link', { name: /^2026-03-02/ })
      .press('Enter');
    await page.waitForURL(`${url}/runs/${cli.runs[1].runId}`);
    expect(await page.locator('#verdict').innerText()).toMatch(/Fix first\s+\w+ partition-skew/);

    await follow(/^Stages/, /stages$/);
    await follow('Shuffle read', /sort=shuffleRead/);
    await search('join');
    expect(page.url()).toContain('sort=shuffleRead');
    await follow(/^Stage \d/, /stages\/\d+$/);
    expect(await page.locator('h1').innerText()).toContain(`Stage ${cli.runs[1].findings[0].stage}`);
    expect(await page.locator('.finding h3').innerText()).toContain('partition-skew');
  });

  test('the content policy of a report stops a script that got into it', async () => {
    const { page, complaints } = await openReport('coalesce-worked');
    const file = fileURLToPath(page.url());
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace('<main>', '<script>document.title = "ran"</script>'),
    );
    await page.reload();
    expect(complaints).toEqual([expect.stringContaining('Content Security Policy')]);
    expect(await page.title()).not.toBe('ran');
  });
});
