import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { messageOf, UserError } from '../../src/base/user-error.js';

export const LOOPBACK = '127.0.0.1';

/** Checks that each port is free, and replaces each 0 with a free port. They all differ, since all are held at once. */
export async function freePorts<const Ports extends readonly number[]>(
  ...wanted: Ports
): Promise<{ [Index in keyof Ports]: number }> {
  const servers = wanted.map((port) => createServer().listen(port, LOOPBACK));
  try {
    await Promise.all(servers.map((server) => once(server, 'listening')));
    return servers.map((server) => (server.address() as AddressInfo).port) as {
      [Index in keyof Ports]: number;
    };
  } catch (error) {
    const { code, port } = error as { code?: string; port?: number };
    throw new UserError(
      code === 'EADDRINUSE'
        ? `Port ${String(port)} of ${LOOPBACK} is in use. Is a broker already running there?`
        : `Cannot listen on ${LOOPBACK}: ${messageOf(error)}`,
    );
  } finally {
    await Promise.all(servers.map((server) => once(server.close(), 'close')));
  }
}
