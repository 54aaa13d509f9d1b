import { expect, test } from 'vitest';
import { eventsOf } from '../../support/corpus.js';
import { describeWithBrowser, HOSTILE, serve } from '../../support/pages.js';
import { cliWith, rerun } from '../../support/runs.js';

describeWithBrowser('the overview', (newTab) => {
  test('leads by keyboard from an owner to its jobs, between two dates, and on to its failed run', async () => {
    const [skewed, failed] = await Promise.all([
      eventsOf('skew-full-outer'),
      eventsOf('failure-result-size'),
    ]);
    const cli = cliWith([
      rerun(skewed, { job: 'orders', at: '2026-03-01', user: HOSTILE }),
      rerun(failed, { job: 'export', at: '2026-03-02', user: HOSTILE }),
      rerun(skewed, { job: 'refunds', at: '2026-03-03', user: 'sales' }),
    ]);
    const { url } = await serve(cli);
    const { page, complaints } = await newTab();
    const subjects = () => page.locator('.subject').allInnerTexts();
    const follow = async (name: string, address: RegExp | string, role: 'link' | 'button' = 'link') => {
      await page.getByRole(role, { name }).first().press('Enter');
      await page.waitForURL(address);
    };

    await page.goto(url);
    await follow('Owners', /list=owners/);
    await follow('alert(1)', /owner=/);
    expect(await subjects()).toEqual(['orders', 'export']);

    await page.getByLabel('From').fill('2026-03-02');
    await follow('Show', /since=2026-03-02/, 'button');
    expect(await subjects()).toEqual(['export']);
    await follow('Remove the filter Owner', `${url}/?since=2026-03-02`);
    expect(await subjects()).toEqual(['refunds', 'export']);

    await follow('All failed runs', /list=failures/);
    await follow('export', `${url}/runs/${cli.runs[1].runId}`);
    expect(complaints).toEqual([]);
  });
});
