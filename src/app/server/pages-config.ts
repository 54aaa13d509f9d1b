/** The config file's section on the pages. docs/pages.md describes each key. */
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { z } from 'zod';

export const PAGES_CONFIG = {
  pages: z
    .strictObject({
      port: z.int().min(0).max(65_535).optional(),
      host: z.string().min(1).default('127.0.0.1'),
    })
    .prefault({}),
};

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const originOf = ({ host, port }: Address): string =>
  `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** The address at which readers find the pages. Unknown for port 0, which picks a new port at each start. */
export function pagesUrl({ host, port }: z.output<typeof PAGES_CONFIG.pages>): string | undefined {
  return port ? originOf({ host: host === '0.0.0.0' || host === '::' ? hostname() : host, port }) : undefined;
}
