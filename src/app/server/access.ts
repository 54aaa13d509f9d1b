/** With a token set, the pages answer whoever sends it. Without one, they answer only this machine. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { UserError } from '../../base/user-error.js';

const VARIABLE = 'SHUFFLEWATCH_PAGES_TOKEN';
const MIN_TOKEN_LENGTH = 16;
const PROXY_HEADER = /^(forwarded|via|x-forwarded-.+|x-real-ip)$/;

const isLoopback = (host: string): boolean =>
  ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));

/** Refuses to serve beyond loopback without a token. No error message quotes the token. */
export function accessControl(host: string, env: NodeJS.ProcessEnv): MiddlewareHandler {
  const token = env[VARIABLE]?.trim();
  if (!token && isLoopback(host)) return loopbackOnly;
  if (!token) {
    throw new UserError(
      `The pages show SQL and plans, so serving them on ${host} needs a token. Set ${VARIABLE}, for example to the output of "openssl rand -hex 24".`,
    );
  }
  if (token.length < MIN_TOKEN_LENGTH || !/^[!-~]+$/.test(token))
    throw new UserError(`${VARIABLE} must be at least ${MIN_TOKEN_LENGTH} ASCII characters, without spaces.`);
  return tokenOnly(token);
}

/** A proxy may be on this machine while its users are not. By default nginx adds no header, but it speaks HTTP/1.0. */
function isProxied(c: Context): boolean {
  const { httpVersion, headers } = (c.env as HttpBindings).incoming;
  return httpVersion === '1.0' || Object.keys(headers).some((name) => PROXY_HEADER.test(name));
}

/** A web site can point its own name at 127.0.0.1 and read the answer. The Host header gives that away. */
const loopbackOnly: MiddlewareHandler = async (c, next) => {
  if (isLoopback(c.req.header('host')?.replace(/:\d+$/, '') ?? '') && !isProxied(c)) return next();
  return c.text(
    `Without a token, these pages are served only as localhost. Set ${VARIABLE} to use another name or a proxy.\n`,
    403,
  );
};

/** Basic sign-in makes a browser ask for the token and remember it, so that the token is never in a URL. */
function tokenOnly(token: string): MiddlewareHandler {
  // Hashes have a fixed length, so the time of the comparison does not reveal the token's length either.
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = hash(token);
  return async (c, next) => {
    if (timingSafeEqual(hash(offeredToken(c.req.header('authorization') ?? '')), expected)) return next();
    c.header('WWW-Authenticate', 'Basic realm="shufflewatch"');
    return c.text('Sign in with any user name, and the token as the password.\n', 401);
  };
}

function offeredToken(authorization: string): string {
  const [, scheme = '', credentials = ''] = /^(Basic|Bearer) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return credentials;
  const pair = Buffer.from(credentials, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}
