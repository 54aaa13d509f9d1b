/** What a failed request to Slack means for its message. */
import { ErrorCode } from '@slack/web-api';
import { DeliveryError, type Trouble } from '../delivery/channel.js';
import { fromRefusal } from './refusals.js';

interface ClientError {
  readonly code?: unknown;
  readonly data?: { readonly error?: unknown };
  readonly retryAfter?: number;
  readonly statusCode?: number;
  readonly original?: unknown;
}

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;
/** A request has a time limit of its own, so only a proxy can be too slow with its headers. */
const NO_TUNNEL = /^UND_ERR_(PRX_\w+|HEADERS_TIMEOUT)$/;
const UNTRUSTED = /CERT|^UNABLE_TO_VERIFY/;

/** The word with which Slack answered `ok: false`. */
export function refusalOf(error: unknown): string | undefined {
  const { code, data } = error as ClientError;
  const word = code === ErrorCode.PlatformError ? data?.error : undefined;
  // The client passes a body that is not JSON, such as a proxy's page, off as a refusal.
  return typeof word === 'string' && /^\w{1,64}$/.test(word) ? word : undefined;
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
  return new DeliveryError('Slack is limiting our rate.', { kind: 'busy', retryAfterMs });
}

/** For an HTTP status that is neither a success nor 429. */
export function kindOfStatus(status: number): Trouble['kind'] {
  if (status >= 500) return 'in-doubt';
  if (status === 408) return 'busy';
  return status === 413 ? 'rejected' : 'blocked';
}

/** For what fetch throws. Its messages can hold the URL of a webhook or a proxy, so only codes are quoted. */
export function fromNetwork(error: unknown): DeliveryError {
  const causes = causesOf(error);
  const tunnel = /^Proxy response \((\d{3})\)/.exec(causes.at(-1)?.message ?? '')?.[1];
  if (tunnel !== undefined) {
    const answer = `The proxy answered HTTP ${tunnel}.`;
    return Number(tunnel) >= 500
      ? new DeliveryError(answer, { kind: 'busy' })
      : new DeliveryError(`${answer} Check HTTPS_PROXY, and that it may reach Slack.`, { kind: 'blocked' });
  }

  const code = causes.map((cause) => cause.code).find((each) => typeof each === 'string') ?? '';
  if (NO_CONNECTION.test(code)) return new DeliveryError(`Cannot reach Slack (${code}).`, { kind: 'busy' });
  if (NO_TUNNEL.test(code))
    return new DeliveryError(`The proxy made no connection to Slack (${code}).`, { kind: 'busy' });
  if (UNTRUSTED.test(code)) {
    return new DeliveryError(
      `Slack's certificate is not trusted (${code}). If a proxy replaces it, name that proxy's authority in NODE_EXTRA_CA_CERTS.`,
      { kind: 'blocked' },
    );
  }
  return new DeliveryError(`No answer from Slack (${code || (causes[0]?.name ?? 'Error')}).`, {
    kind: 'in-doubt',
  });
}

/** The error and all that caused it, outermost first. */
function causesOf(error: unknown): (Error & { readonly code?: unknown })[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}
