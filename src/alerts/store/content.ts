/** Reads the outbox's `content` column. */
import type { Message, Notice, ReportedProblem, RunReport } from '../message.js';
import type { FollowUp, Notification } from '../notification.js';

/** A history of format 8 holds each message in its final words, with a problem's follow-up under `sequel`. */
type Format8Message =
  | Notice
  | (Omit<RunReport, 'problems'> & { readonly problems: readonly (ReportedProblem & { sequel?: string })[] });

export function parseContent(json: string): Notification {
  const content = JSON.parse(json) as Notification | Format8Message;
  // Every message has `mentions`, and no notification does.
  return 'mentions' in content ? fromFormat8(content) : content;
}

function fromFormat8(stored: Format8Message): Notification {
  const followUps: Record<string, FollowUp> = {};
  let message: Message = stored;
  if (stored.kind === 'report') {
    const problems = stored.problems.map(({ sequel, ...problem }) => {
      if (sequel !== undefined) followUps[problem.fingerprint] = { kind: 'prerendered', text: sequel };
      return problem;
    });
    message = { ...stored, problems };
  }
  return { kind: 'prerendered', key: stored.key, message, followUps };
}
