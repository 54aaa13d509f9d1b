/** The pages as a reader gets them: from the built `serve`, and in a real Chromium. */
import axe from 'axe-core';
import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { testPrograms } from '../../scripts/set-up/programs.js';
import { hasPrograms } from './programs.js';

export const PHONE = { width: 360, height: 740 };
export const DESKTOP = { width: 1280, height: 900 };
/** Any narrower, and the rows of a table become cards. */
const NARROWEST_TABLES = { width: 900, height: 900 };
export const HOSTILE = `"'></title></pre></svg></script><script>alert(1)</script><img src=x onerror=alert(2)> &lt; ../?a=b#c%`;

/** In light and dark, on a phone and a desktop: axe finds nothing, and nothing sticks out sideways. */
export async function expectAccessible(page) {
  await page.setViewportSize(NARROWEST_TABLES);
  expect
    .soft(await page.evaluate('document.documentElement.scrollWidth'), page.url())
    .toBe(NARROWEST_TABLES.width);
  await page.evaluate(axe.source);
  for (const [viewport, colorScheme] of [
    [PHONE, 'light'],
    [PHONE, 'dark'],
    [DESKTOP, 'dark'],
    [DESKTOP, 'light'],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    // Only the contrast depends on the colours.
    const options = colorScheme === 'dark' ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
    const { violations } = await page.evaluate(
      `axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'] })})`,
    );
    const faults = violations.map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`);
    const where = `${page.url()} in ${colorScheme}, ${viewport.width} wide`;
    expect.soft(faults, where).toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), where).toBe(viewport.width);
  }
}

/** The Tab key visits every link and control that asks for it, each with a visible ring, and then leaves the page. */
export async function expectKeyboardToReachAll(page) {
  const stops = await page.evaluate(`
    globalThis.unreached = new Set(
      [...document.querySelectorAll('a[href], button, summary, input, select, [tabindex]')].filter(
        (stop) => stop.tabIndex >= 0 && stop.type !== 'radio' && stop.checkVisibility(),
      ),
    );
    addEventListener('focusin', ({ target }) => {
      const marks = [target, ...target.children].map((part) => getComputedStyle(part));
      if (marks.some((mark) => mark.outlineStyle !== 'none' || mark.stroke !== 'none')) unreached.delete(target);
    });
    unreached.size`);
  // A date field has a stop for each of its parts, and a frame that scrolls is one too.
  await Promise.all(Array.from({ length: stops + 20 }, () => page.keyboard.press('Tab')));
  expect
    .soft(await page.evaluate('[...unreached].map((stop) => stop.outerHTML.slice(0, 200))'), page.url())
    .toEqual([]);
}

export async function serve(cli, env = {}) {
  const server = cli.start(['serve', '--port', '0', '--json'], env);
  await vi.waitFor(() => expect(server.output.stdout, server.output.stderr).toContain('}'), 100_000);
  const { url } = JSON.parse(server.output.stdout);
  const json = async (path: string) => (await fetch(url + path)).json();
  return { ...server, url, json };
}

/** Without these, Chromium contacts Google's servers at every start. */
const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function describeWithBrowser(name: string, suite: (newTab: ReturnType<typeof tabsOf>) => void): void {
  describe.skipIf(!hasPrograms('chromium'))(name, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: testPrograms.use('chromium').path, args: OFFLINE });
    });
    afterAll(() => browser.close());
    suite(tabsOf(() => browser));
  });
}

/** `complaints` collects console messages and dialogs. A violation of the content security policy shows there too. */
const tabsOf = (browser: () => Browser) => async (options?: BrowserContextOptions) => {
  const page = await browser().newPage(options);
  onTestFinished(() => page.close());
  const complaints: string[] = [];
  const requests: string[] = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('dialog', (dialog) => {
    complaints.push(dialog.message());
    void dialog.dismiss();
  });
  page.on('request', (request) => requests.push(request.url()));
  return { page, complaints, requests };
};
