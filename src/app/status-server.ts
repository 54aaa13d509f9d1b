/** What an orchestrator and Prometheus ask of the service. It serves counts, and nothing about any job. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Store } from '../history/store.js';
import { causeOf } from '../listener/log/file-error.js';
import { messageOf, UserError } from '../model/user-error.js';
import { metricsOf } from './metrics.js';
import type { StreamStatus } from './stream-status.js';

export interface StatusServer {
  readonly url: string;
  close(): void;
}

type Answer = readonly [status: number, body: string, type?: string];

export async function serveStatus(
  store: Store,
  status: StreamStatus,
  { host, port }: { host: string; port: number },
): Promise<StatusServer> {
  const metrics = metricsOf(store, status);
  const answer = async (path: string | undefined): Promise<Answer> => {
    switch (path) {
      case '/healthz':
        return [200, 'ok\n'];
      case '/readyz':
        return status.lag ? [200, 'ready\n'] : [503, 'not reading from Kafka\n'];
      case '/metrics':
        return [200, await metrics.metrics(), metrics.contentType];
      default:
        return [404, 'There are /healthz, /readyz and /metrics.\n'];
    }
  };
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0])
      .catch((error: unknown): Answer => [500, `${messageOf(error)}\n`])
      .then(([code, body, type = 'text/plain']) =>
        response.writeHead(code, { 'content-type': type }).end(body),
      );
  });

  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot listen on port ${port} of ${host}: ${causeOf(error)}.`);
  });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close() {
      server.close().closeAllConnections();
    },
  };
}
