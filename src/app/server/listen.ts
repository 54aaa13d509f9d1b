import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { causeOf } from '../../base/file-error.js';
import { UserError } from '../../base/user-error.js';
import { originOf, type Address } from './pages-config.js';

/** Returns the server's URL, with the port that it got. */
export async function listen(server: Server, { host, port }: Address): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot listen on port ${port} of ${host}: ${causeOf(error)}.`);
  });
  return originOf({ host, port: (server.address() as AddressInfo).port });
}
