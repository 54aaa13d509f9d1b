import { ErrorCode } from '@slack/web-api';
import { shorten } from '../../model/format.js';
import { messageOf } from '../../model/user-error.js';
import { DeliveryError } from '../channel.js';

interface ClientError {
  readonly code?: unknown;
  readonly data?: { readonly error?: unknown };
  readonly retryAfter?: number;
  readonly statusCode?: number;
  readonly original?: { readonly cause?: { readonly code?: string } };
}

const BUSY = /^(rate_?limited|service_unavailable|request_timeout|team_added_to_org|org_login_required)$/;
const BAD_MESSAGE = /^(invalid_(blocks|metadata)|msg_(blocks_)?too_long|no_text|metadata_too_large)/;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(not_authed|invalid_auth|token_|account_inactive|not_allowed_token_type)/, 'Check SLACK_BOT_TOKEN.'],
  [/^missing_scope$/, 'Give the Slack app the chat:write scope, and reinstall it.'],
  [/^channel_not_found$/, 'Check SLACK_CHANNEL or the route, and invite the app if the channel is private.'],
  [/^not_in_channel$/, 'Invite the app to the channel.'],
  [/^is_archived$/, 'The channel is archived: choose another with SLACK_CHANNEL or the route.'],
  [
    /^(restricted_action|ekm_access_denied|message_limit_exceeded)/,
    "The workspace's policy forbids the post.",
  ],
];

/** The word with which Slack answered `ok: false`. */
export function refusalOf(error: unknown): string | undefined {
  const { code, data } = error as ClientError;
  return code === ErrorCode.PlatformError ? String(data?.error) : undefined;
}

export function toDeliveryError(error: unknown): DeliveryError {
  const refusal = refusalOf(error);
  if (refusal !== undefined) return fromRefusal(refusal);

  const { code, retryAfter = 1, statusCode = 0, original } = error as ClientError;
  if (code === ErrorCode.RateLimitedError) {
    return new DeliveryError('Slack is limiting our rate.', {
      kind: 'busy',
      retryAfterMs: retryAfter * 1000,
    });
  }
  if (code === ErrorCode.HTTPError) {
    const advice = statusCode < 500 ? ' Check SLACK_API_URL and any proxy.' : '';
    return new DeliveryError(`Slack answered HTTP ${statusCode}.${advice}`, {
      kind: statusCode < 500 ? 'blocked' : 'in-doubt',
    });
  }
  return fromNetwork(original?.cause?.code, shorten(messageOf(error), 200));
}

/** A request that got no answer. `code` is the system's, such as ECONNRESET. */
export function fromNetwork(code: string | undefined, otherwise: string): DeliveryError {
  if (code !== undefined && NEVER_SENT.test(code))
    return new DeliveryError(`Cannot reach Slack (${code}).`, { kind: 'busy' });
  return new DeliveryError(`No answer from Slack (${code ?? otherwise}).`, {
    kind: 'in-doubt',
  });
}

function fromRefusal(refusal: string): DeliveryError {
  // The client passes a body that is not JSON, such as a proxy's page, off as a refusal.
  if (!/^\w{1,64}$/.test(refusal))
    return new DeliveryError('The answer did not come from the Slack API.', { kind: 'in-doubt' });
  const message = `Slack refused the report: ${refusal}.`;
  if (BUSY.test(refusal)) return new DeliveryError(message, { kind: 'busy' });
  if (BAD_MESSAGE.test(refusal)) return new DeliveryError(message, { kind: 'rejected' });
  const advice = ADVICE.find(([pattern]) => pattern.test(refusal))?.[1];
  return advice
    ? new DeliveryError(`${message} ${advice}`, { kind: 'blocked' })
    : new DeliveryError(message, { kind: 'in-doubt' });
}
