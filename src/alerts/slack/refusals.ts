/** The error codes with which Slack refuses a call, for the three methods that we use and for webhooks. */
import { DeliveryError, type Failure } from '../delivery/channel.js';

const CHECK_TOKEN = 'Check SLACK_BOT_TOKEN.';

/** The first row that matches decides. A row has advice where a person must fix something. */
const REFUSALS: readonly (readonly [codes: RegExp, kind: Failure['kind'], advice?: string])[] = [
  [/^(rate_?limited|service_unavailable|request_timeout)$/, 'busy'],
  [/^(team_added_to_org|org_login_required|external_channel_migrating)$/, 'busy'],
  [/^(fatal_error|internal_error|update_failed)$/, 'in-doubt'],

  [/^(not_authed|invalid_auth|token_\w+|account_inactive|not_allowed_token_type)$/, 'blocked', CHECK_TOKEN],
  [/^(two_factor_setup_required|team_access_not_granted|enterprise_is_restricted)$/, 'blocked', CHECK_TOKEN],
  [/^metadata_must_be_sent_from_app$/, 'blocked', CHECK_TOKEN],
  [/^missing_scope$/, 'blocked', 'Give the Slack app the chat:write scope, and reinstall it.'],
  [
    /^channel_not_found$/,
    'blocked',
    'Check SLACK_CHANNEL or the route, and invite the app if the channel is private.',
  ],
  [/^team_not_found$/, 'blocked', 'Give the channel by its id in SLACK_CHANNEL or the route.'],
  [/^(not_in_channel|no_permission|access_denied)$/, 'blocked', 'Invite the app to the channel.'],
  [/^is_archived$/, 'blocked', 'The channel is archived: choose another with SLACK_CHANNEL or the route.'],
  [/^messages_tab_disabled$/, 'blocked', "Turn on the Slack app's messages tab, or choose a channel."],
  [/^accesslimited$/, 'blocked', "The workspace does not accept calls from this machine's network."],
  [
    /^(restricted_action\w*|ekm_access_denied|message_limit_exceeded)$/,
    'blocked',
    "The workspace's policy forbids the post.",
  ],
  [
    /^(unknown_method|method_deprecated|deprecated_endpoint)$/,
    'blocked',
    'Check SLACK_API_URL, or upgrade shufflewatch.',
  ],

  [/^(invalid_(blocks|metadata|attachments|payload|arg|array_arg)\w*|no_text)$/, 'rejected'],
  [/^(invalid_(charset|form_data|post_type)|missing_post_type)$/, 'rejected'],
  [
    /^(\w+_too_(long|large)|too_many_(attachments|contact_cards)|attachment_payload_limit_exceeded)$/,
    'rejected',
  ],
  [/^slack_connect_\w+_blocked$/, 'rejected'],
];

const THREAD_CLOSED = /^(restricted_action_(thread_locked|non_threadable_channel)|cannot_reply_to_message)$/;
const UNCHANGEABLE = /^(cant_update_message|edit_window_closed|block_mismatch|streaming_state_conflict)$/;
const GONE = /^(message_not_found|channel_not_found|is_inactive|is_archived)$/;

const rowOf = (refusal: string): (typeof REFUSALS)[number] | undefined =>
  REFUSALS.find(([codes]) => codes.test(refusal));

export const kindOfRefusal = (refusal: string): Failure['kind'] => rowOf(refusal)?.[1] ?? 'unexplained';

/** Whether a refused reply is worth a try outside its thread. Slack does not document every code for a closed thread. */
export const mayBeClosedThread = (refusal: string): boolean =>
  THREAD_CLOSED.test(refusal) || kindOfRefusal(refusal) === 'unexplained';

/** Whether a refused update means that the message can never be updated. */
export const isFinalForUpdates = (refusal: string): boolean =>
  UNCHANGEABLE.test(refusal) || GONE.test(refusal);

export function fromRefusal(refusal: string): DeliveryError {
  const sentences = [`Slack refused the report: ${refusal}.`, rowOf(refusal)?.[2]];
  return new DeliveryError(sentences.filter(Boolean).join(' '), { kind: kindOfRefusal(refusal) });
}
