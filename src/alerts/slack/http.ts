/** The fetch for all requests to Slack. The one that is built into Node 20 ignores proxy variables. */
import type { FetchFunction } from '@slack/web-api';
import { EnvHttpProxyAgent, fetch, Pool, type Dispatcher, type RequestInit } from 'undici';
import { UserError } from '../../base/user-error.js';

/** Shorter than a request's timeout, so that we can tell a connection that was never made from a lost answer. */
const CONNECT_MS = 5000;

/**
 * A fetch that follows the proxy variables in `env`, and ignores those of the process.
 * @throws UserError if a proxy variable is malformed. A proxy's URL can hold a password, so no error quotes it.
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
