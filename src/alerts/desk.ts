import { createHash } from 'node:crypto';
import { Decisions, type Incident } from '../history/decisions.js';
import { Outbox, type Draft } from '../history/outbox.js';
import type { Store } from '../history/store.js';
import type { Notice } from '../model/message.js';
import type { Channel } from './channel.js';

export const reportKey = (runId: string): string => `report-${runId}`;

export function digestOf(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('base64url');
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

  put(draft: Omit<Draft, 'edition'>, now: number): void {
    this.outbox.put({ ...draft, edition: digestOf(this.channel.essenceOf(draft.content)) }, now);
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
