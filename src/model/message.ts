/** What a channel can be sent. All text is plain. */
import type { Problem, Report } from './report.js';

export type Message = RunReport | Notice;

interface Addressed {
  /** Tells this message from every other of its channel. */
  readonly key: string;
  /** Slack's ids of users and groups, or `here` or `channel`. They come from the config, never from a job. */
  readonly mentions: readonly string[];
}

export interface RunReport extends Report, Addressed {
  readonly kind: 'report';
  readonly owner: string | null;
  readonly problems: readonly ReportedProblem[];
  readonly links: readonly Link[];
}

export interface ReportedProblem extends Problem {
  readonly page: Link;
  /** What later runs showed: that it is still there, or gone. */
  readonly sequel?: string;
  /** Quoted evidence and the query's description and error, where the route asks for them. They can hold data. */
  readonly quotes: Problem['snippets'];
}

export interface Link {
  readonly label: string;
  readonly url?: string;
}

export interface Notice extends Addressed {
  readonly kind: 'reminder' | 'resolved' | 'digest' | 'test';
  readonly title: string;
  readonly lines: readonly string[];
  /** The problem that a reply is about. */
  readonly subject?: Subject;
}

/** A problem, by the names under which it can be silenced. */
export interface Subject {
  readonly job: string;
  readonly rule: string;
  readonly fingerprint: string;
}

/** The problems to which the message calls attention. */
export function subjectsOf(message: Message): Subject[] {
  if (message.kind !== 'report') return message.subject ? [message.subject] : [];
  return message.problems.map(({ rule, fingerprint }) => ({ job: message.job, rule, fingerprint }));
}
