import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Piscina } from 'piscina';
import { messageOf } from '../../base/user-error.js';
import type { ServiceLog } from '../service-log.js';
import { accessControl } from './access.js';
import { listen } from './listen.js';
import type { PageAnswer } from './page-type.js';
import type { PageRequest } from './page-worker.js';
import type { Address } from './pages-config.js';
import { routes } from './routes.js';

export interface PageServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Two, so that one slow page does not delay all others. */
const THREADS = 2;
const MAX_WAITING = 64;
const IDLE_MS = 60_000;

/** This thread only passes requests on, so a `watch` that shares it is not stalled by any page. */
export async function servePages(db: string, address: Address, log: ServiceLog): Promise<PageServer> {
  const access = accessControl(address.host, process.env);
  const pool = new Piscina<PageRequest, PageAnswer>({
    filename: new URL('page-worker.js', import.meta.url).href,
    minThreads: 1,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
    // Piscina would require() our ES module, and Node aborts if a thread is stopped during that.
    execArgv: ['--no-experimental-require-module'],
  });
  const server = createServer();
  const onError = (error: unknown): void => {
    if (server.listening) log.warn(`A page could not be rendered: ${messageOf(error)}`);
  };
  pool.on('error', onError);
  const app = routes(access, {
    isBusy: () => pool.queueSize >= MAX_WAITING,
    render: (request) => pool.run({ ...request, db }),
    onError,
  });
  // By default it replaces the process's own Request and Response, which Slack's client uses too.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void listener(request, response));

  const close = async (): Promise<void> => {
    server.close().closeAllConnections();
    // Drops the pages that wait, and lets the running ones finish: a thread must not be stopped inside SQLite.
    await pool.close({ force: true });
  };
  const url = await listen(server, address).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { url, close };
}
