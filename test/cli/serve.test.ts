import { readFileSync, renameSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { accessControl } from '../../src/app/server/access.js';
import { pagesUrl } from '../../src/app/server/pages-config.js';
import { JOB_PAGE } from '../../src/views/schemas/pages/jobs.js';
import { OVERVIEW } from '../../src/views/schemas/pages/overview.js';
import { RUN_PAGE } from '../../src/views/schemas/pages/run-page.js';
import { newCli } from '../support/cli.js';
import { eventsOf } from '../support/corpus.js';
import { serve } from '../support/pages.js';
import { cliWith, rerun } from '../support/runs.js';

const TOKEN = 'a-token-of-enough-length';
const SKEWED = rerun(await eventsOf('skew-full-outer'), { job: 'orders', at: '2026-03-02' });

/** Unlike `fetch`, this can set the Host header. */
const statusOf = (url: string, headers = {}) =>
  new Promise((resolve, reject) =>
    get(url, { headers }, (response) => resolve(response.resume().statusCode)).on('error', reject),
  );

test('the JSON routes give the data of the pages, in the shape of their schemas', async () => {
  const cli = cliWith([SKEWED]);
  const [{ runId, id, tasks, findings }] = cli.runs;
  const { json, child, ended } = await serve(cli);
  const waste = { wastedCoreMs: findings[0].cost.coreMs, wastedWallMs: findings[0].cost.wallMs };

  const [overview, job, run] = await Promise.all(
    ['/api/jobs', '/api/job?name=orders', `/api/runs/${id}`].map(json),
  );
  expect(overview.jobs.shown).toMatchObject([{ job: 'orders', runs: 1, ...waste, latest: { runId } }]);
  expect(job.problems.shown).toMatchObject([{ rule: 'partition-skew', runs: 1, ...waste }]);
  expect(run).toMatchObject({ runId, tasks, ...waste, findings: { count: 1, shown: findings } });

  expect([OVERVIEW.parse(overview), JOB_PAGE.parse(job), RUN_PAGE.parse(run)]).toEqual([overview, job, run]);

  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});

test('a bad request is answered with its cause, under the same content policy, and changes nothing', async () => {
  const cli = cliWith([SKEWED]);
  const [{ runId }] = cli.runs;
  const before = readFileSync(cli.db);
  const { url } = await serve(cli);

  for (const [method, path, status, cause] of [
    ['GET', '/api/jobs?days=-1', 400, 'days must be a positive whole number'],
    ['GET', '/?page=1e3', 400, 'page must be a positive whole number'],
    ['GET', '/api/job', 400, 'name is missing'],
    ['GET', "/api/job?name=' OR 1 --", 404, "no job ' OR 1 --"],
    ['GET', '/api/job?name=orders&page=2', 404, 'too few runs for a page 2'],
    ['GET', '/runs/%E0%A4%A', 404, 'no run or application'],
    ['GET', `/api/runs/${runId}?query=7`, 404, 'no query 7'],
    ['GET', '/shufflewatch.db', 404, 'no such page'],
    ['DELETE', `/api/runs/${runId}`, 405, 'are read-only'],
  ] as const) {
    const response = await fetch(url + path, { method });
    expect([path, response.status]).toEqual([path, status]);
    expect(await response.text()).toContain(cause);
    expect(response.headers.get('content-type')).toContain(path.startsWith('/api/') ? 'json' : 'html');
    expect(response.headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; style-src 'sha256-[^']+'; script-src 'sha256-[^']+'; require-trusted-types-for 'script'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'$/,
    );
  }
  expect(readFileSync(cli.db).equals(before)).toBe(true);
});

test('while the history is missing, pages fail and the log says why, and they work again once it is back', async () => {
  const cli = cliWith([SKEWED]);
  const { url, output } = await serve(cli);

  renameSync(cli.db, `${cli.db}.away`);
  expect(await statusOf(url)).toBe(500);
  await expect.poll(() => output.stderr).toContain('There is no history');
  renameSync(`${cli.db}.away`, cli.db);
  expect(await statusOf(url)).toBe(200);
});

test('without a token, only the names of loopback are answered', async () => {
  const { url } = await serve(cliWith([]));
  const statuses = (hosts: string[]) => Promise.all(hosts.map((host) => statusOf(url, { host })));

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await statuses(['localhost:8080', 'LOCALHOST', '127.0.0.1', '[::1]:80'])).toEqual([
    200, 200, 200, 200,
  ]);
  expect(await statuses(['site.example', 'localhost.example', '127.0.0.1.example:80'])).toEqual([
    403, 403, 403,
  ]);
});

test('without a token, a proxy that passes for localhost is refused, and with one it is served', async () => {
  const signs = [
    { 'x-forwarded-for': '192.0.2.7' },
    { 'X-Forwarded-Host': 'pages.example' },
    { 'x-real-ip': '192.0.2.7' },
    { forwarded: 'for=192.0.2.7' },
    { via: '1.1 gateway' },
  ];
  const { url } = await serve(cliWith([]));
  for (const sign of signs) expect(await statusOf(url, sign)).toBe(403);
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname);
  socket.write(`GET / HTTP/1.0\r\nHost: ${hostname}:${port}\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\S+ 403 .*or a proxy/s);

  const guarded = await serve(cliWith([]), { SHUFFLEWATCH_PAGES_TOKEN: TOKEN });
  expect(await statusOf(guarded.url, { ...signs[0], authorization: `Bearer ${TOKEN}` })).toBe(200);
});

test('with a token, every address needs it, under any name, and it is never printed', async () => {
  const { url, output } = await serve(cliWith([]), { SHUFFLEWATCH_PAGES_TOKEN: `${TOKEN}\n` });
  const offering = (authorization: string) =>
    statusOf(`${url}/api/jobs`, { authorization, host: 'site.example' });

  for (const path of ['/', '/api/jobs', '/nothing', `/?token=${TOKEN}`])
    expect(await statusOf(url + path)).toBe(401);
  for (const wrong of [
    'Bearer',
    `Bearer ${TOKEN}x`,
    `Bearer ${TOKEN.slice(1)}`,
    `Basic ${btoa(`${TOKEN}:`)}`,
  ])
    expect(await offering(wrong)).toBe(401);
  expect(await offering(`Bearer ${TOKEN}`)).toBe(200);
  expect(await offering(`Basic ${btoa(`anyone:${TOKEN}`)}`)).toBe(200);
  expect(output.stdout + output.stderr).not.toContain(TOKEN);
});

test('an address beyond loopback needs a token, and a weak one is refused', () => {
  for (const host of ['0.0.0.0', '::', '192.0.2.1', '127.example']) {
    expect(() => accessControl(host, { SHUFFLEWATCH_PAGES_TOKEN: ' ' })).toThrow(/needs a token/);
    expect(() => accessControl(host, { SHUFFLEWATCH_PAGES_TOKEN: 'short' })).toThrow(/at least 16/);
    expect(accessControl(host, { SHUFFLEWATCH_PAGES_TOKEN: TOKEN })).toBeTypeOf('function');
  }
});

test('links name the configured address, and never a wildcard or a port that changes', () => {
  expect(pagesUrl({ host: '::1', port: 80 })).toBe('http://[::1]:80');
  expect(pagesUrl({ host: '0.0.0.0', port: 80 })).not.toContain('0.0.0.0');
  expect(pagesUrl({ host: '127.0.0.1', port: 0 })).toBeUndefined();
});

test('serve stops at once without a history, or on a port that is taken', async () => {
  expect(await newCli().run(['serve', '--port', '0'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There is no history'),
  });
  const cli = cliWith([]);
  const { port } = new URL((await serve(cli)).url);
  expect(await cli.run(['serve', '--port', port])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`Cannot listen on port ${port}`),
  });
});
