import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { Links } from '../../report/html/links.js';
import { CONTENT_POLICY, errorPage } from '../../report/html/page.js';
import type { PageAnswer } from './page-type.js';
import type { PageRequest } from './page-worker.js';
import * as PAGES from './pages/all.js';

export interface Renderer {
  isBusy(): boolean;
  render(request: Omit<PageRequest, 'db'>): Promise<PageAnswer>;
  onError(error: unknown): void;
}

const HEADERS = {
  'Content-Security-Policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
  'Cache-Control': 'no-store',
};

const ERROR_TITLES = {
  400: 'Bad request',
  404: 'Not found',
  405: 'Read-only',
  500: 'Failed',
  503: 'Busy',
} as const;

export function routes(access: MiddlewareHandler, renderer: Renderer): Hono {
  const app = new Hono();
  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    await next();
  });
  app.use(access, compress());
  for (const [name, page] of Object.entries(PAGES)) {
    const paths = [page.path, page.jsonPath];
    app.on('GET', paths, (c) => show(c, name as PageRequest['page'], renderer));
    for (const path of paths) {
      app.all(path, (c) => {
        c.header('Allow', 'GET, HEAD');
        return errorResponse(c, 405, 'These pages are read-only.');
      });
    }
  }
  app.notFound((c) => errorResponse(c, 404, 'There is no such page.'));
  app.onError((error, c) => {
    renderer.onError(error);
    return errorResponse(c, 500, "The page could not be rendered. The server's log says why.");
  });
  return app;
}

const wantsJson = (c: Context): boolean => c.req.path.startsWith('/api/');
const rootOf = (c: Context): string => '../'.repeat(c.req.path.split('/').length - 2) || './';

async function show(c: Context, page: PageRequest['page'], renderer: Renderer): Promise<Response> {
  if (renderer.isBusy()) {
    c.header('Retry-After', '1');
    return errorResponse(c, 503, 'Too many pages are waiting. Try again in a moment.');
  }
  const answer = await renderer.render({
    page,
    parameters: { ...c.req.query(), ...c.req.param() },
    format: wantsJson(c) ? 'json' : 'html',
    root: rootOf(c),
  });
  if (answer.status !== 200) return errorResponse(c, answer.status, answer.message);
  return c.body(answer.body, 200, {
    'Content-Type': `${wantsJson(c) ? 'application/json' : 'text/html'}; charset=utf-8`,
  });
}

function errorResponse(c: Context, status: keyof typeof ERROR_TITLES, message: string): Response {
  if (wantsJson(c)) return c.json({ error: message }, status);
  return c.html(errorPage(ERROR_TITLES[status], message, new Links(rootOf(c))), status);
}
