/** How requests reach Slack. The fetch that is built into Node 20 reads no proxy variable. */
import type { FetchFunction } from '@slack/web-api';
import { EnvHttpProxyAgent, fetch, Pool, type Dispatcher, type RequestInit } from 'undici';
import { UserError } from '../../base/user-error.js';

/** Shorter than a request may take, so that a connection that was never made is told from a lost answer. */
const CONNECT_MS = 5000;

/**
 * A fetch that follows the proxy variables of `env`, and no others.
 * @throws UserError if one is malformed. A proxy's URL can hold a password, so no error quotes it.
 */
export function fetchFrom(env: NodeJS.ProcessEnv): FetchFunction {
  const dispatcher = dispatcherFrom(env);
  return (url, request) => fetch(url, { ...(request as RequestInit), dispatcher });
}

function dispatcherFrom(env: NodeJS.ProcessEnv): Dispatcher {
  const valueOf = (name: string): string => env[name.toLowerCase()]?.trim() || env[name]?.trim() || '';
  // As with curl, a proxy may be given as `host:port`.
  const proxyOf = (name: string): string => valueOf(name).replace(/^(?=.)(?!\w+:\/\/)/, 'http://');
  try {
    return new EnvHttpProxyAgent({
      httpProxy: proxyOf('HTTP_PROXY'),
      httpsProxy: proxyOf('HTTPS_PROXY'),
      noProxy: valueOf('NO_PROXY'),
      connectTimeout: CONNECT_MS,
      proxyTls: { timeout: CONNECT_MS },
      // Aborting a request does not end its wait for a tunnel, which would keep the process alive.
      clientFactory: (proxy, options) => new Pool(proxy, { ...options, headersTimeout: CONNECT_MS }),
    });
  } catch {
    throw new UserError(
      'HTTPS_PROXY or HTTP_PROXY is not the URL of a proxy. Write http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the password percent-encoded.',
    );
  }
}
