/** What became of each problem in each channel. Repeats, reminders and digests are all read from here. */
import type { Severity } from '../../model/finding.js';
import type { Store } from '../../history/store.js';

export type HoldReason = 'below-severity' | 'backfill' | 'silenced' | 'repeat' | 'below-cost-floor' | 'flood';
export type DigestKind = 'weekly' | 'flood';

export interface Decision {
  readonly fingerprint: string;
  /** Null if the run's report tells of it. */
  readonly reason: HoldReason | null;
  readonly rule: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly coreMs: number;
  /** Of a repeat: the run whose report counts it. */
  readonly repeatOf: number | undefined;
  readonly awaits: DigestKind | undefined;
}

/** A problem that the channel has been told of, and that is not known to have ended. */
export interface Incident {
  /** The run that was reported. */
  readonly run: number;
  readonly runId: string;
  readonly fingerprint: string;
  readonly rule: string;
  readonly severity: Severity;
  /** When the channel last heard of it. */
  readonly toldAt: number;
}

/** The runs in which an incident's problem showed, the reported one included. */
export interface Sightings {
  readonly runs: number;
  readonly coreMs: number;
  readonly lastRun: number;
  readonly lastStartedAt: number;
}

export interface DigestLine {
  readonly job: string;
  readonly rule: string;
  readonly fingerprint: string;
  readonly summary: string;
  readonly runs: number;
  readonly coreMs: number;
  readonly lastRunId: string;
}

/** A report that was given up or withheld told nobody. */
const INCIDENTS = `
  SELECT d.run, run_id AS runId, fingerprint, rule, severity, coalesce(reminded_at, decided_at) AS toldAt
  FROM sw_decisions d INDEXED BY sw_open_problems CROSS JOIN sw_runs USING (run)
  WHERE d.channel = ? AND d.reason IS NULL AND closed_at IS NULL AND EXISTS (
    SELECT 1 FROM sw_alerts INDEXED BY sw_alerts_by_run WHERE run = d.run AND channel = d.channel AND kind = 'report'
      AND (status = 'pending' OR message_id IS NOT NULL))`;

/** One channel's decisions. */
export class Decisions {
  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {}

  /** By fingerprint. */
  reasonsOf(run: number): Map<string, HoldReason | null> {
    const sql = 'SELECT fingerprint, reason FROM sw_decisions WHERE run = ? AND channel = ?';
    const rows = this.store.all<Pick<Decision, 'fingerprint' | 'reason'>>(sql, run, this.channel);
    return new Map(rows.map(({ fingerprint, reason }) => [fingerprint, reason]));
  }

  /** Replaces the run's decisions. One that stands as before keeps its time, and is not digested twice. */
  record(run: number, decisions: readonly Decision[], now: number): void {
    for (const { fingerprint, reason, rule, severity, summary, coreMs, repeatOf, awaits } of decisions) {
      this.store.run(
        `INSERT INTO sw_decisions
           (run, channel, fingerprint, reason, rule, severity, summary, core_ms, decided_at, repeat_of, awaits)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET reason = excluded.reason, severity = excluded.severity,
           summary = excluded.summary, core_ms = excluded.core_ms, repeat_of = excluded.repeat_of,
           decided_at = iif(reason IS excluded.reason, decided_at, excluded.decided_at),
           awaits = iif(reason IS excluded.reason, awaits, excluded.awaits)`,
        ...[run, this.channel, fingerprint, reason, rule, severity, summary, coreMs, now, repeatOf, awaits],
      );
    }
    this.store.run(
      'DELETE FROM sw_decisions WHERE run = ? AND channel = ? AND fingerprint NOT IN (SELECT value FROM json_each(?))',
      run,
      this.channel,
      JSON.stringify(decisions.map((decision) => decision.fingerprint)),
    );
  }

  /** For a report that a silence stopped while it waited. */
  silenceReport(alert: number): void {
    this.store.run(
      `UPDATE sw_decisions SET reason = 'silenced' WHERE channel = ? AND reason IS NULL
         AND run = (SELECT run FROM sw_alerts WHERE alert = ? AND kind = 'report' AND status = 'held')`,
      this.channel,
      alert,
    );
  }

  incident(fingerprint: string): Incident | undefined {
    return this.store.get(`${INCIDENTS} AND fingerprint = ?`, this.channel, fingerprint);
  }

  /** The incident, since closed, on which this run was counted as a repeat. */
  countedOnClosed(run: number, fingerprint: string): Pick<Incident, 'run' | 'severity'> | undefined {
    return this.store.get(
      `SELECT first.run, first.severity FROM sw_decisions own JOIN sw_decisions first USING (channel, fingerprint)
       WHERE own.run = ? AND channel = ? AND fingerprint = ? AND first.run = own.repeat_of AND first.closed_at IS NOT NULL`,
      run,
      this.channel,
      fingerprint,
    );
  }

  incidentsOf(job: string): Incident[] {
    return this.store.all(`${INCIDENTS} AND job = ?`, this.channel, job);
  }

  sightingsOf({ run, fingerprint }: Incident): Sightings {
    // Beside max(), SQLite takes a bare column from the row that holds the maximum.
    const sightings = this.store.get<Sightings>(
      `SELECT count(*) AS runs, total(core_ms) AS coreMs, run AS lastRun, max(coalesce(started_at, 0)) AS lastStartedAt
       FROM sw_decisions JOIN sw_runs USING (run) WHERE (run = ? OR repeat_of = ?) AND channel = ? AND fingerprint = ?`,
      ...[run, run, this.channel, fingerprint],
    );
    if (!sightings) throw new Error('An aggregate always has a row');
    return sightings;
  }

  mark({ run, fingerprint }: Incident, event: 'reminded' | 'closed', now: number): void {
    const sql = `UPDATE sw_decisions SET ${event}_at = ? WHERE run = ? AND channel = ? AND fingerprint = ?`;
    this.store.run(sql, now, run, this.channel, fingerprint);
  }

  /** Since when something has been waiting for the digest. */
  awaitingSince(digest: DigestKind): number | undefined {
    const sql = 'SELECT min(decided_at) AS since FROM sw_decisions WHERE channel = ? AND awaits = ?';
    return this.store.get<{ since: number | null }>(sql, this.channel, digest)?.since ?? undefined;
  }

  /** Takes all that waits for the digest, gravest and costliest first. */
  takeFor(digest: DigestKind): DigestLine[] {
    const lines = this.store.all<DigestLine>(
      `SELECT job, rule, fingerprint, summary, count(*) AS runs, total(core_ms) AS coreMs,
         run_id AS lastRunId, max(started_at)
       FROM sw_decisions JOIN sw_runs USING (run) WHERE channel = ? AND awaits = ?
       GROUP BY fingerprint ORDER BY total(severity = 'critical') > 0 DESC, coreMs DESC, job, fingerprint`,
      this.channel,
      digest,
    );
    this.store.run(
      'UPDATE sw_decisions SET awaits = NULL WHERE channel = ? AND awaits = ?',
      this.channel,
      digest,
    );
    return lines;
  }
}

export interface HeldCount {
  readonly channel: string;
  readonly reason: HoldReason;
  readonly problems: number;
}

export function heldOfRuns(store: Store, runIds: readonly string[]): HeldCount[] {
  return store.all(
    `SELECT channel, reason, count(*) AS problems FROM sw_runs CROSS JOIN sw_decisions USING (run)
     WHERE run_id IN (SELECT value FROM json_each(?)) AND reason IS NOT NULL GROUP BY channel, reason`,
    JSON.stringify(runIds),
  );
}

export function heldSince(store: Store, since: number): HeldCount[] {
  return store.all(
    `SELECT channel, reason, count(*) AS problems FROM sw_decisions
     WHERE reason IS NOT NULL AND decided_at >= ? GROUP BY channel, reason`,
    since,
  );
}
