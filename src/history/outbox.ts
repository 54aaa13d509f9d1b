/** Alerts are written in the transaction that finds them, and delivered afterwards from here. */
import type { Report } from '../model/report.js';
import type { RunRows } from './scope.js';
import type { Store } from './store.js';

/** Where a delivered message is, so that it can be rewritten. */
export interface MessageRef {
  readonly channel: string;
  readonly id: string;
}

export interface Alert {
  readonly id: number;
  readonly report: Report;
  readonly edition: string;
  readonly message: MessageRef | undefined;
  /** A post was tried at this time, and may have arrived. */
  readonly inDoubtSince: number | null;
  readonly failures: number;
}

interface AlertRow {
  alert: number;
  report: string;
  edition: string;
  message_channel: string | null;
  message_id: string | null;
  in_doubt_since: number | null;
  failures: number;
}

/** One channel's part of the outbox. Several processes may work on it at once. */
export class Outbox {
  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {}

  /** Whether the run's report is, or may be, in the channel, or is on its way there. */
  stateOf({ run }: RunRows): 'unknown' | 'held' | 'queued' | 'out' {
    const row = this.store.get<{ state: 'held' | 'queued' | 'out' }>(
      `SELECT CASE WHEN coalesce(message_id, in_doubt_since) IS NOT NULL THEN 'out'
         WHEN status = 'held' THEN 'held' ELSE 'queued' END AS state
       FROM sw_alerts WHERE run = ? AND channel = ?`,
      run,
      this.channel,
    );
    return row?.state ?? 'unknown';
  }

  /** Queues the report, or with `heldBecause` only notes why not. An edition that is already out is not queued again. */
  put({ run }: RunRows, report: Report, edition: string, now: number, heldBecause?: string): void {
    this.store.run(
      `INSERT INTO sw_alerts (run, channel, status, reason, edition, report, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET edition = excluded.edition, report = excluded.report, reason = excluded.reason,
         status = iif(excluded.edition = delivered_edition, 'sent', excluded.status)
       WHERE excluded.edition != edition OR 'held' IN (status, excluded.status)`,
      run,
      this.channel,
      heldBecause === undefined ? 'pending' : 'held',
      heldBecause,
      edition,
      JSON.stringify(report),
      now,
    );
  }

  /** When the next alert may be tried. Undefined if none is waiting. */
  nextDue(): number | undefined {
    const sql = "SELECT min(due_at) AS due FROM sw_alerts WHERE channel = ? AND status = 'pending'";
    return this.store.get<{ due: number | null }>(sql, this.channel)?.due ?? undefined;
  }

  /** Takes the alert that has waited longest. It counts as in doubt from here on, in case this process dies. */
  claim(now: number, until: number): Alert | undefined {
    return this.store.transaction(() => {
      const row = this.store.get<AlertRow>(
        "SELECT * FROM sw_alerts WHERE channel = ? AND status = 'pending' AND due_at <= ? ORDER BY due_at, alert LIMIT 1",
        this.channel,
        now,
      );
      if (!row) return undefined;
      this.store.run(
        'UPDATE sw_alerts SET due_at = ?, in_doubt_since = coalesce(in_doubt_since, ?) WHERE alert = ?',
        until,
        now,
        row.alert,
      );
      const { message_channel: channel, message_id: id } = row;
      return {
        id: row.alert,
        report: JSON.parse(row.report) as Report,
        edition: row.edition,
        message: channel !== null && id !== null ? { channel, id } : undefined,
        inDoubtSince: row.in_doubt_since,
        failures: row.failures,
      };
    });
  }

  renew(alert: Alert, until: number): void {
    this.store.run('UPDATE sw_alerts SET due_at = ? WHERE alert = ?', until, alert.id);
  }

  /** It stays pending if the report changed while it was on its way. */
  delivered(alert: Alert, message: MessageRef, now: number): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, 'sent', 'pending'), delivered_edition = ?, reason = NULL,
         message_channel = ?, message_id = ?, in_doubt_since = NULL, failures = 0, due_at = ?, sent_at = coalesce(sent_at, ?)
       WHERE alert = ?`,
      alert.edition,
      alert.edition,
      message.channel,
      message.id,
      now,
      now,
      alert.id,
    );
  }

  /** Without `retryAt`, this edition is given up. */
  undelivered(
    alert: Alert,
    { reason, mayHaveArrived, retryAt }: { reason: string; mayHaveArrived: boolean; retryAt?: number },
  ): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(? AND edition = ?, 'failed', status), reason = ?, failures = failures + 1,
         due_at = ?, in_doubt_since = iif(?, in_doubt_since, ?)
       WHERE alert = ?`,
      Number(retryAt === undefined),
      alert.edition,
      reason,
      retryAt ?? 0,
      Number(mayHaveArrived),
      alert.inDoubtSince,
      alert.id,
    );
  }

  /** Slack answers a post to a channel's name with its id, which a search of the channel needs. */
  knownChannelId(): string | undefined {
    const sql =
      'SELECT message_channel AS id FROM sw_alerts WHERE channel = ? AND message_channel IS NOT NULL ORDER BY alert DESC LIMIT 1';
    return this.store.get<{ id: string }>(sql, this.channel)?.id;
  }
}
