/** Turns a failed request to Slack into a `DeliveryError`, which says whether the message may have arrived. */
import { ErrorCode } from '@slack/web-api';
import { DeliveryError, type Failure } from '../delivery/channel.js';
import { fromRefusal } from './refusals.js';

interface ClientError {
  readonly code?: unknown;
  readonly data?: { readonly error?: unknown };
  readonly retryAfter?: number;
  readonly statusCode?: number;
  readonly original?: unknown;
}

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;
/** A request to Slack is aborted by its own timeout first, so a timeout on headers can only be the proxy's. */
const NO_TUNNEL = /^UND_ERR_(PRX_\w+|HEADERS_TIMEOUT)$/;
const UNTRUSTED = /CERT|^UNABLE_TO_VERIFY/;

/** The error code of an answer with `ok: false`, such as `invalid_auth`. */
export function refusalOf(error: unknown): string | undefined {
  const { code, data } = error as ClientError;
  const refusal = code === ErrorCode.PlatformError ? data?.error : undefined;
  // The client also reports a body that is not JSON, such as a proxy's page, as if it were an error code.
  return typeof refusal === 'string' && /^\w{1,64}$/.test(refusal) ? refusal : undefined;
}

export function toDeliveryError(error: unknown): DeliveryError {
  const refusal = refusalOf(error);
  if (refusal !== undefined) return fromRefusal(refusal);

  const { code, retryAfter = 1, statusCode = 0, original } = error as ClientError;
  switch (code) {
    case ErrorCode.PlatformError:
      return new DeliveryError('The answer did not come from the Slack API.', { kind: 'in-doubt' });
    case ErrorCode.RateLimitedError:
      return rateLimited(retryAfter * 1000);
    case ErrorCode.HTTPError: {
      const kind = kindOfStatus(statusCode);
      const advice = kind === 'blocked' ? ' Check SLACK_API_URL and any proxy.' : '';
      return new DeliveryError(`Slack answered HTTP ${statusCode}.${advice}`, { kind });
    }
    case ErrorCode.RequestError:
      return fromNetwork(original);
    default:
      // The client's only error without a code is for a 429 that lacks Retry-After.
      return rateLimited(undefined);
  }
}

export function rateLimited(retryAfterMs: number | undefined): DeliveryError {
  return new DeliveryError("Slack's rate limit was reached.", { kind: 'busy', retryAfterMs });
}

/** For an HTTP status that is neither a success nor 429. */
export function kindOfStatus(status: number): Failure['kind'] {
  if (status >= 500) return 'in-doubt';
  if (status === 408) return 'busy';
  return status === 413 ? 'rejected' : 'blocked';
}

/** For an error that fetch throws. Its message can hold a webhook's or a proxy's URL, so only its code is quoted. */
export function fromNetwork(error: unknown): DeliveryError {
  const causes = causesOf(error);
  const tunnel = /^Proxy response \((\d{3})\)/.exec(causes.at(-1)?.message ?? '')?.[1];
  if (tunnel !== undefined) {
    const answer = `The proxy answered HTTP ${tunnel}.`;
    return Number(tunnel) >= 500
      ? new DeliveryError(answer, { kind: 'busy' })
      : new DeliveryError(`${answer} Check HTTPS_PROXY, and that the proxy allows connections to Slack.`, {
          kind: 'blocked',
        });
  }

  const code = causes.map((cause) => cause.code).find((each) => typeof each === 'string') ?? '';
  if (NO_CONNECTION.test(code)) return new DeliveryError(`Cannot reach Slack (${code}).`, { kind: 'busy' });
  if (NO_TUNNEL.test(code))
    return new DeliveryError(`The proxy made no connection to Slack (${code}).`, { kind: 'busy' });
  if (UNTRUSTED.test(code)) {
    return new DeliveryError(
      `Slack's certificate is not trusted (${code}). If a proxy replaces the certificate, set NODE_EXTRA_CA_CERTS to the file of that proxy's certificate authority.`,
      { kind: 'blocked' },
    );
  }
  return new DeliveryError(`No answer from Slack (${code || (causes[0]?.name ?? 'Error')}).`, {
    kind: 'in-doubt',
  });
}

/** The error and its chain of causes, outermost first. */
function causesOf(error: unknown): (Error & { readonly code?: unknown })[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}
