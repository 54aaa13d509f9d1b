/** The server's pages without a process or a socket: requests go straight through its routes. */
import * as PAGES from '../../src/app/server/pages/all.js';
import { routes } from '../../src/app/server/routes.js';
import { Links } from '../../src/report/html/links.js';
import { runPage } from '../../src/report/html/pages/run.js';

export const htmlOf = (page) => runPage(page, new Links('./'));

export function siteOf(store) {
  const app = routes((_, next) => next(), {
    isBusy: () => false,
    render: async ({ page, parameters, format, root }) =>
      PAGES[page].answer(store, parameters, format, new Links(root)),
    onError: (error) => {
      throw error;
    },
  });
  const get = async (path: string) => {
    const response = await app.request(path);
    return { status: response.status, body: await response.text() };
  };
  return { get, json: async (path: string) => JSON.parse((await get(`/api${path}`)).body) };
}

const valuesOf = (markup: string, attribute: string) =>
  [...markup.matchAll(new RegExp(`\\s${attribute}="([^"]*)"`, 'g'))].map(([, value]) =>
    value.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
  );

/** The script and the stylesheet are the same on every page. */
export const contentOf = (markup: string) => markup.replace(/<(script|style)>.*?<\/\1>/gs, '');
export const linksIn = (markup: string) => valuesOf(contentOf(markup), 'href');
export const idsIn = (markup: string) => valuesOf(contentOf(markup), 'id');
export const wordsOf = (markup: string) =>
  contentOf(markup)
    .replace(/<[^>]*>/g, '')
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, ' ');

/** Every page that links lead to from the overview, by its address. Each order of a list is visited only once. */
export async function crawl(store) {
  const [site, pages] = [siteOf(store), new Map<string, { status: number; body: string }>()];
  const waiting = new Map([['/', '/?days=all']]);
  for (const address of waiting.values()) {
    const page = await site.get(address);
    pages.set(address, page);
    for (const link of linksIn(page.body)) {
      const { pathname, search, searchParams } = new URL(link, `http://localhost${address}`);
      const sort = searchParams.get('sort');
      const kind = sort ? `${pathname} by ${sort}` : `${pathname} with ${[...searchParams.keys()]}`;
      if (!waiting.has(kind)) waiting.set(kind, pathname + search);
    }
  }
  return pages;
}
