import { createHash } from 'node:crypto';
import { Decisions, type Incident } from '../store/decisions.js';
import { Outbox, type Draft } from '../store/outbox.js';
import type { Store } from '../../history/store.js';
import type { Message, Notice } from '../../model/message.js';
import type { Channel } from '../delivery/channel.js';

export const reportKey = (runId: string): string => `report-${runId}`;

export function digestOf(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('base64url');
}

function headlinesOf(message: Message): string[] {
  return message.kind === 'report'
    ? message.problems.map(({ fingerprint, severity }) => `${fingerprint} ${severity}`)
    : [message.key];
}

/** Where one channel's messages are written. Use it inside a transaction. */
export class Desk {
  readonly outbox: Outbox;
  readonly decisions: Decisions;

  constructor(
    readonly store: Store,
    readonly channel: Channel,
  ) {
    this.outbox = new Outbox(store, channel.name);
    this.decisions = new Decisions(store, channel.name);
  }

  put(draft: Omit<Draft, 'edition' | 'headlines'>, now: number): void {
    const { content } = draft;
    // A finding that comes and goes with every micro-batch is news only once.
    const headlines = [
      ...new Set([...this.outbox.headlinesShown(content.key), ...headlinesOf(content)]),
    ].sort();
    const edition = digestOf(this.channel.canAmend ? content : headlines);
    this.outbox.put({ ...draft, edition, headlines }, now);
  }

  /** Notes on the incident's report what later runs showed. */
  annotate({ run, runId, fingerprint }: Incident, sequel: string, now: number): void {
    const report = this.outbox.entry(reportKey(runId))?.content;
    if (report?.kind !== 'report') return;
    const problems = report.problems.map((problem) =>
      problem.fingerprint === fingerprint ? { ...problem, sequel } : problem,
    );
    this.put({ content: { ...report, problems }, run }, now);
  }

  /** Queues a notice about `run` for the thread of the incident's report. */
  reply(incident: Incident, run: number, content: Notice, now: number): void {
    this.put({ content, run, parent: this.outbox.entry(reportKey(incident.runId))?.id }, now);
  }
}
