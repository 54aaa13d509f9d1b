import type { Channel } from '../alerts/channel.js';
import { UserError } from '../model/user-error.js';
import type { Report } from '../model/report.js';

export const TERMINAL = 'terminal';

/** Slack where the environment has a token, and otherwise the terminal, through `print`. */
export async function channelFrom(env: NodeJS.ProcessEnv, print: (report: Report) => void): Promise<Channel> {
  const token = env.SLACK_BOT_TOKEN?.trim();
  if (!token) return terminalChannel(print);

  const channel = env.SLACK_CHANNEL?.trim();
  const apiUrl = env.SLACK_API_URL?.trim() || undefined;
  if (!channel)
    throw new UserError(
      'SLACK_BOT_TOKEN is set, but SLACK_CHANNEL is not. Set it to a channel id, such as C0123456789.',
    );
  // The HTTP client would quote a malformed token in its error.
  if (!/^[!-~]+$/.test(token))
    throw new UserError('SLACK_BOT_TOKEN holds spaces or other characters that no token has.');
  if (apiUrl && !(/^https?:\/\/[^@]+$/.test(apiUrl) && URL.canParse(apiUrl))) {
    throw new UserError('SLACK_API_URL must be an http or https URL without credentials.');
  }
  const { SlackChannel } = await import('../alerts/slack/slack-channel.js');
  return new SlackChannel({ token, channel, apiUrl });
}

export function terminalChannel(print: (report: Report) => void): Channel {
  const post: Channel['post'] = (report) => {
    print(report);
    return Promise.resolve({ channel: TERMINAL, id: report.runId });
  };
  return {
    name: TERMINAL,
    spacingMs: 0,
    // Printed text cannot be amended, so only a new problem or severity is worth printing it all again.
    essenceOf: (report) =>
      report.problems.map(({ fingerprint, severity }) => `${fingerprint} ${severity}`).sort(),
    post,
    update: (_, report) => post(report),
    find: () => Promise.resolve(undefined),
  };
}
