/** Alerts are written in the transaction that finds them, and delivered afterwards from here. */
import type { Message } from '../model/message.js';
import type { Store } from './store.js';

/** Where a delivered message is, so that it can be rewritten. */
export interface MessageRef {
  readonly channel: string;
  readonly id: string;
}

export interface Entry {
  readonly id: number;
  readonly content: Message;
  /** `out`: it is, or may be, in the channel. */
  readonly state: 'held' | 'queued' | 'out';
}

export interface Draft {
  readonly content: Message;
  readonly edition: string;
  readonly run?: number;
  /** The entry in whose thread it goes. */
  readonly parent?: number;
  readonly heldBecause?: string;
}

/** An alert that one process has taken for delivery. */
export interface Claim {
  readonly id: number;
  readonly claim: number;
  readonly content: Message;
  readonly edition: string;
  readonly posted: MessageRef | undefined;
  readonly thread: MessageRef | undefined;
  /** A post was tried at this time, and may have arrived. */
  readonly inDoubtSince: number | null;
  readonly failures: number;
}

type ClaimRow = Omit<Claim, 'content' | 'posted' | 'thread'> &
  Record<'posted' | 'thread', string | null> & { content: string };

/** A reply waits until its thread exists, or is known never to. */
const WAITING = `sw_alerts a LEFT JOIN sw_alerts p ON p.alert = a.parent
  WHERE a.channel = ? AND a.status = 'pending' AND (p.status IS NOT 'pending' OR p.message_id IS NOT NULL)`;

const refOf = (table: string): string =>
  `iif(${table}.message_id IS NULL, NULL, json_object('channel', ${table}.message_channel, 'id', ${table}.message_id))`;

/** One channel's part of the outbox. Several processes may work on it at once. */
export class Outbox {
  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {}

  entry(key: string): Entry | undefined {
    const row = this.store.get<Omit<Entry, 'content'> & { content: string }>(
      `SELECT alert AS id, content, CASE WHEN coalesce(message_id, in_doubt_since) IS NOT NULL THEN 'out'
         WHEN status = 'held' THEN 'held' ELSE 'queued' END AS state
       FROM sw_alerts WHERE channel = ? AND key = ?`,
      this.channel,
      key,
    );
    return row && { ...row, content: JSON.parse(row.content) as Message };
  }

  /** Queues the message, or with `heldBecause` only notes why not. An edition that is already out is not queued again. */
  put({ content, edition, run, parent, heldBecause }: Draft, now: number): void {
    const isHeld = heldBecause !== undefined;
    this.store.run(
      `INSERT INTO sw_alerts (channel, key, kind, run, parent, status, reason, edition, content, created_at, queued_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET edition = excluded.edition, content = excluded.content,
         queued_at = iif(excluded.status = 'held', NULL, coalesce(queued_at, excluded.queued_at)),
         reason = iif('held' IN (status, excluded.status) OR excluded.edition = delivered_edition, excluded.reason, reason),
         status = CASE WHEN excluded.edition = delivered_edition AND in_doubt_since IS NULL THEN 'sent'
           WHEN excluded.edition = edition AND 'held' NOT IN (status, excluded.status) THEN status
           ELSE excluded.status END`,
      this.channel,
      content.key,
      content.kind,
      run,
      parent,
      isHeld ? 'held' : 'pending',
      heldBecause,
      edition,
      JSON.stringify(content),
      now,
      isHeld ? null : now,
    );
  }

  reportsQueuedSince(since: number): number {
    const sql = "SELECT count(*) AS n FROM sw_alerts WHERE channel = ? AND kind = 'report' AND queued_at > ?";
    return this.store.get<{ n: number }>(sql, this.channel, since)?.n ?? 0;
  }

  hasPending(kind: Message['kind']): boolean {
    const sql = "SELECT 1 FROM sw_alerts WHERE channel = ? AND status = 'pending' AND kind = ?";
    return this.store.get(sql, this.channel, kind) !== undefined;
  }

  /** When the next alert may be tried. Undefined if none is waiting. */
  nextDue(): number | undefined {
    const sql = `SELECT a.due_at AS due FROM ${WAITING} ORDER BY a.due_at LIMIT 1`;
    return this.store.get<{ due: number }>(sql, this.channel)?.due;
  }

  /**
   * Takes the alert that has waited longest, news before amendments.
   * It counts as in doubt from here on, in case this process dies.
   */
  claim(now: number, until: number): Claim | undefined {
    return this.store.transaction(() => {
      const row = this.store.get<ClaimRow>(
        `SELECT a.alert AS id, a.claim + 1 AS claim, a.content, a.edition, a.failures,
           a.in_doubt_since AS inDoubtSince, ${refOf('a')} AS posted, ${refOf('p')} AS thread
         FROM ${WAITING} AND a.due_at <= ? ORDER BY a.message_id IS NOT NULL, a.due_at, a.alert LIMIT 1`,
        this.channel,
        now,
      );
      if (!row) return undefined;
      this.store.run(
        'UPDATE sw_alerts SET claim = ?, due_at = ?, in_doubt_since = coalesce(in_doubt_since, ?) WHERE alert = ?',
        row.claim,
        until,
        now,
        row.id,
      );
      const [posted, thread] = [row.posted, row.thread].map((ref) =>
        ref === null ? undefined : (JSON.parse(ref) as MessageRef),
      );
      return { ...row, content: JSON.parse(row.content) as Message, posted, thread };
    });
  }

  /** False if the lease ran out and another process has taken the alert. */
  renew({ id, claim }: Claim, until: number): boolean {
    return (
      this.store.run('UPDATE sw_alerts SET due_at = ? WHERE alert = ? AND claim = ?', until, id, claim) > 0
    );
  }

  /** It stays pending if the message changed while it was on its way. */
  delivered(alert: Claim, posted: MessageRef, now: number): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, 'sent', 'pending'), delivered_edition = ?, reason = NULL,
         message_channel = ?, message_id = ?, in_doubt_since = NULL, failures = 0, due_at = ?, sent_at = coalesce(sent_at, ?)
       WHERE alert = ?`,
      alert.edition,
      alert.edition,
      posted.channel,
      posted.id,
      now,
      now,
      alert.id,
    );
  }

  /** A status other than `pending` holds only for the edition that was claimed. */
  undelivered(alert: Claim, { status, reason, mayHaveArrived = false, retryAt = 0 }: Setback): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, ?, status), reason = ?, failures = failures + ?,
         due_at = ?, in_doubt_since = iif(?, in_doubt_since, ?)
       WHERE alert = ? AND claim = ?`,
      alert.edition,
      status,
      reason,
      Number(status !== 'held'),
      retryAt,
      Number(mayHaveArrived),
      alert.inDoubtSince,
      alert.id,
      alert.claim,
    );
  }

  /** Slack answers a post to a channel's name with its id, which reading the channel needs. */
  knownChannelId(): string | undefined {
    const sql =
      'SELECT message_channel AS id FROM sw_alerts WHERE +channel = ? AND message_channel IS NOT NULL ORDER BY alert DESC LIMIT 1';
    return this.store.get<{ id: string }>(sql, this.channel)?.id;
  }
}

interface Setback {
  readonly status: 'pending' | 'held' | 'failed';
  readonly reason: string;
  readonly mayHaveArrived?: boolean;
  readonly retryAt?: number;
}
