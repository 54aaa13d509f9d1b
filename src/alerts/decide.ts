import { createHash } from 'node:crypto';
import { openFindings } from '../history/findings.js';
import { Outbox } from '../history/outbox.js';
import { jobOfRun } from '../history/runs.js';
import type { RunRows } from '../history/scope.js';
import { reaches } from '../model/finding.js';
import { problemsOf, type Report } from '../model/report.js';
import type { RunRef } from '../model/run.js';
import type { Channel } from './channel.js';

export interface Occasion extends RunRef {
  readonly backfill: boolean;
  readonly now: number;
}

/** Brings the run's alert in line with its findings, inside the transaction that changed them. */
export function decideAlert(
  rows: RunRows,
  channel: Channel,
  { runId, appId, backfill, now }: Occasion,
): void {
  const outbox = new Outbox(rows.store, channel.name);
  const state = outbox.stateOf(rows);
  const findings = openFindings(rows);
  if (findings.length === 0 && state === 'unknown') return;

  const problems = problemsOf(findings.filter((finding) => reaches(finding.severity, 'warning')));
  const report: Report = { runId, appId, job: jobOfRun(rows), problems };
  const edition = createHash('sha1')
    .update(JSON.stringify(channel.essenceOf(report)))
    .digest('base64');
  outbox.put(rows, report, edition, now, reasonToHold(report, state, backfill));
}

function reasonToHold(
  report: Report,
  state: ReturnType<Outbox['stateOf']>,
  backfill: boolean,
): string | undefined {
  // A message that people have seen is kept true, whatever brought the news.
  if (state === 'out') return undefined;
  if (report.problems.length === 0) return 'below-severity';
  return backfill && state !== 'queued' ? 'backfill' : undefined;
}
