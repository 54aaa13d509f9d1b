/** The pages as a reader gets them: from the built `serve`, and in a real Chromium. */
import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from 'vitest';
import { testPrograms } from '../../scripts/set-up/programs.js';
import { hasPrograms } from './programs.js';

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
