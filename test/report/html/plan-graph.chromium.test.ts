import { expect, test } from 'vitest';
import { html } from '../../../src/report/html/html.js';
import { page as pageOf } from '../../../src/report/html/page.js';
import { describeWithBrowser, PHONE } from '../../support/pages.js';
import { sectionOf, unionOfJoins } from '../../support/plan-graphs.js';

const SOURCE = pageOf({ title: 'Plan' }, html`${sectionOf(unionOfJoins(12, 'orders_8'))}`);

/** Whether the frame shows all of it. */
async function isInFrame(page, selector: string): Promise<boolean> {
  const [frame, part] = await Promise.all(
    ['.viewport', selector].map((each) => page.locator(each).boundingBox()),
  );
  return [
    ['x', 'width'],
    ['y', 'height'],
  ].every(
    ([from, size]) => part[from] >= frame[from] && part[from] + part[size] <= frame[from] + frame[size],
  );
}

describeWithBrowser("a plan's graph", (newTab) => {
  async function open(options = {}) {
    const tab = await newTab({ viewport: PHONE, ...options });
    await tab.page.setContent(SOURCE);
    await expect.poll(() => isInFrame(tab.page, '.first'), { timeout: 20_000 }).toBe(true);
    return tab;
  }

  test('opens at the costliest operator without the script', async () => {
    const { page } = await open({ javaScriptEnabled: false });
    expect(await page.locator('.first').textContent()).toContain('orders_8');
    expect(await isInFrame(page, '#query-7-operator-1')).toBe(false);
  });

  test('is walked with the arrow keys, fits its frame, and zooms back in on a link', async () => {
    const { page, complaints } = await open();
    const heading = () => page.locator('.about p').first().innerText();
    await page.locator('#query-7-operator-51').click();
    expect(await heading()).toBe('Scan parquet of orders_8, operator 51');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('ArrowRight');
    expect(await heading()).toBe('BroadcastExchange, operator 52');

    await page.getByRole('button', { name: 'Fit' }).press('Enter');
    expect(await isInFrame(page, '.drawing')).toBe(true);

    await page.locator('.costliest a', { hasText: 'Scan' }).first().press('Enter');
    await expect.poll(heading).toContain('orders_8');
    expect(await isInFrame(page, '.drawing')).toBe(false);
    expect(await isInFrame(page, '.chosen')).toBe(true);
    expect(complaints).toEqual([]);
  });
});
