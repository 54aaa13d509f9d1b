import { expect, test } from 'vitest';
import { FIXED, onDay, SLOW } from '../../money/runs.js';
import { describeWithBrowser, serve } from '../../support/pages.js';
import { cliWith } from '../../support/runs.js';

describeWithBrowser('two runs side by side in a browser', (newTab) => {
  test("a reader picks them from the job's trend by keyboard, without the script", async () => {
    const cli = cliWith([SLOW, FIXED, FIXED].map((events, day) => onDay(day, events)));
    const [first, second, third] = cli.runs.map(({ runId }) => runId);
    const { url } = await serve(cli);
    const { page } = await newTab({ javaScriptEnabled: false });

    await page.goto(`${url}/job?name=orders`);
    await page
      .getByRole('radiogroup', { name: 'The run before' })
      .getByRole('radio', { checked: true })
      .focus();
    for (const key of ['ArrowLeft', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.waitForURL(`${url}/diff?before=${first}&after=${third}`);
    expect(await page.locator('.what-changed').innerText()).toContain('less core time');

    await page.getByRole('link', { name: 'orders', exact: true }).click();
    await page.getByRole('combobox', { name: 'After' }).selectOption(first);
    await page.getByRole('button', { name: 'Compare', exact: true }).press('Enter');
    await page.waitForURL(`${url}/diff?before=${second}&after=${first}`);
    expect(await page.locator('.what-changed').innerText()).toContain('the core time');
  });
});
