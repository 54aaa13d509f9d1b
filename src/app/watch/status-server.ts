/** The health, readiness and metrics endpoints. They serve only counts, and nothing about any one job. */
import { createServer } from 'node:http';
import type { Registry } from 'prom-client';
import { messageOf } from '../../base/user-error.js';
import type { LockWaiter } from '../../history/database/lock-waiter.js';
import type { Store } from '../../history/store.js';
import { listen } from '../server/listen.js';
import type { Address } from '../server/pages-config.js';
import { metricsOf } from './metrics.js';
import type { StreamStatus } from './stream-status.js';

export interface Monitored {
  readonly stream: StreamStatus;
  readonly waiter: LockWaiter;
}

export interface StatusServer {
  readonly url: string;
  /** There are no metrics until the history is open. */
  measure(store: Store): void;
  close(): void;
}

type Answer = readonly [status: number, body: string, type?: string];

const LOCKED_OUT: Answer = [503, "another process holds the history's write lock\n"];

export async function serveStatus({ stream, waiter }: Monitored, address: Address): Promise<StatusServer> {
  let metrics: Registry | undefined;
  const answer = async (path: string | undefined): Promise<Answer> => {
    switch (path) {
      case '/healthz':
        return waiter.isLockedOut ? LOCKED_OUT : [200, 'ok\n'];
      case '/readyz':
        if (waiter.isLockedOut) return LOCKED_OUT;
        return stream.lag ? [200, 'ready\n'] : [503, 'not reading from Kafka\n'];
      case '/metrics':
        if (!metrics) return [503, 'the history is not open yet\n'];
        return [200, await metrics.metrics(), metrics.contentType];
      default:
        return [404, 'The paths are /healthz, /readyz and /metrics.\n'];
    }
  };
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0])
      .catch((error: unknown): Answer => [500, `${messageOf(error)}\n`])
      .then(([code, body, type = 'text/plain']) =>
        response.writeHead(code, { 'content-type': type }).end(body),
      );
  });

  return {
    url: await listen(server, address),
    measure(store) {
      metrics = metricsOf(store, stream);
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
