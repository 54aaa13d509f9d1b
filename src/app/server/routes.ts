/** The addresses and their parameters are a public contract: see docs/pages.md. */
import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { z } from 'zod';
import { Links } from '../../report/html/links.js';
import { CONTENT_POLICY, errorPage } from '../../report/html/page.js';
import type { PageAnswer, PageRequest, Subject } from './page-worker.js';

export interface Renderer {
  isBusy(): boolean;
  render(request: Omit<PageRequest, 'db'>): Promise<PageAnswer>;
  onError(error: unknown): void;
}

const count = z
  .string()
  .regex(/^[1-9]\d{0,5}$/, 'must be a positive whole number')
  .transform(Number);
const page = count.default(1);

const SUBJECTS = {
  overview: z.object({
    kind: z.literal('overview'),
    days: z.union([z.literal('all'), count], 'must be a positive whole number, or "all"').default(7),
    search: z.string().default(''),
    page,
  }),
  job: z
    .object({ kind: z.literal('job'), name: z.string().optional(), run: z.string().optional(), page })
    .refine(({ name, run }) => (name ?? run) !== undefined, { path: ['name'], error: 'is missing' }),
  run: z.object({ kind: z.literal('run'), run: z.string(), query: z.string().optional() }),
} satisfies Record<Subject['kind'], z.ZodType<Subject>>;

const ROUTES = [
  ['overview', '/', '/api/jobs'],
  ['job', '/job', '/api/job'],
  ['run', '/runs/:run', '/api/runs/:run'],
] as const;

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
  for (const [kind, ...paths] of ROUTES) {
    app.on('GET', paths, (c) => show(c, kind, renderer));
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

async function show(c: Context, kind: Subject['kind'], renderer: Renderer): Promise<Response> {
  const { data: subject, error } = SUBJECTS[kind].safeParse({ ...c.req.query(), ...c.req.param(), kind });
  if (error)
    return errorResponse(
      c,
      400,
      error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join(' '),
    );
  if (renderer.isBusy()) {
    c.header('Retry-After', '1');
    return errorResponse(c, 503, 'Too many pages are waiting. Try again in a moment.');
  }
  const answer = await renderer.render({ subject, format: wantsJson(c) ? 'json' : 'html', root: rootOf(c) });
  if ('missing' in answer) return errorResponse(c, 404, answer.missing);
  return c.body(answer.body, 200, {
    'Content-Type': `${wantsJson(c) ? 'application/json' : 'text/html'}; charset=utf-8`,
  });
}

function errorResponse(c: Context, status: keyof typeof ERROR_TITLES, message: string): Response {
  if (wantsJson(c)) return c.json({ error: message }, status);
  return c.html(errorPage(ERROR_TITLES[status], message, new Links(rootOf(c))), status);
}
