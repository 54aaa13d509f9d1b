/** Alerts are written in the transaction that finds them, and delivered afterwards from here. */
import type { Message } from '../../model/message.js';
import { postedByOriginalSince } from '../../history/database/restored.js';
import type { Store } from '../../history/store.js';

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
  /** All that it will have announced once this edition is out. An edition that adds none is in no hurry. */
  readonly headlines: readonly string[];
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
  readonly headlines: string;
  readonly deliveries: number;
  readonly posted: MessageRef | undefined;
  readonly thread: MessageRef | undefined;
  /** A post was tried at this time, and may have arrived. */
  readonly inDoubtSince: number | null;
  /** How many tries have failed since the last delivery, and why the latest did. */
  readonly failures: number;
  readonly reason: string | null;
  readonly queuedAt: number | null;
}

export interface Backlog {
  readonly alerts: number;
  /** Why a try of one of them failed. */
  readonly reason: string | null;
  readonly isClaimed: 0 | 1;
}

type ClaimRow = Omit<Claim, 'content' | 'posted' | 'thread'> &
  Record<'posted' | 'thread', string | null> & { content: string };

/** A reply waits until its thread exists, or is known never to. */
const WAITING = `sw_alerts a LEFT JOIN sw_alerts p ON p.alert = a.parent
  WHERE a.channel = ? AND a.status = 'pending' AND (p.status IS NOT 'pending' OR p.message_id IS NOT NULL)`;

const DUE = 'max(a.due_at, a.leased_until, iif(a.headlines = a.delivered_headlines, a.amend_at, 0))';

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

  headlinesShown(key: string): string[] {
    const sql = 'SELECT delivered_headlines AS shown FROM sw_alerts WHERE channel = ? AND key = ?';
    return JSON.parse(this.store.get<{ shown: string }>(sql, this.channel, key)?.shown ?? '[]') as string[];
  }

  /** Queues the message, or with `heldBecause` only notes why not. An edition that is already out is not queued again. */
  put({ content, edition, headlines, run, parent, heldBecause }: Draft, now: number): void {
    const isHeld = heldBecause !== undefined;
    this.store.run(
      `INSERT INTO sw_alerts (channel, key, kind, run, parent, status, reason, edition, headlines, content, created_at, queued_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET edition = excluded.edition, headlines = excluded.headlines, content = excluded.content,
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
      JSON.stringify(headlines),
      JSON.stringify(content),
      now,
      isHeld ? null : now,
    );
  }

  queuedSince(kind: Message['kind'], since: number): number {
    const sql = 'SELECT count(*) AS n FROM sw_alerts WHERE channel = ? AND kind = ? AND queued_at > ?';
    return this.store.get<{ n: number }>(sql, this.channel, kind, since)?.n ?? 0;
  }

  hasPending(kind: Message['kind']): boolean {
    const sql = "SELECT 1 FROM sw_alerts WHERE channel = ? AND status = 'pending' AND kind = ?";
    return this.store.get(sql, this.channel, kind) !== undefined;
  }

  /** When the next alert may be tried. Undefined if none is waiting. */
  nextDue(): number | undefined {
    const sql = `SELECT min(${DUE}) AS due FROM ${WAITING}`;
    const due = this.store.get<{ due: number | null }>(sql, this.channel)?.due ?? null;
    return due === null ? undefined : Math.max(due, this.#pausedUntil());
  }

  /** Ends the waits that were of our own choosing. A pause and a lease stand. */
  hurry(): void {
    const sql = "UPDATE sw_alerts SET due_at = 0, amend_at = 0 WHERE channel = ? AND status = 'pending'";
    this.store.run(sql, this.channel);
  }

  /** No process sends anything to the channel before this time. */
  pause(until: number): void {
    this.store.run(
      'INSERT INTO sw_channel_pauses VALUES (?, ?) ON CONFLICT DO UPDATE SET ends_at = max(ends_at, excluded.ends_at)',
      this.channel,
      until,
    );
  }

  resume(): void {
    this.store.run('DELETE FROM sw_channel_pauses WHERE channel = ?', this.channel);
  }

  #pausedUntil(): number {
    const sql = 'SELECT ends_at AS endsAt FROM sw_channel_pauses WHERE channel = ?';
    return this.store.get<{ endsAt: number }>(sql, this.channel)?.endsAt ?? 0;
  }

  /** What is pending, less the amendments that only wait their turn. */
  backlog(now: number): Backlog | undefined {
    return this.store.get(
      `SELECT count(*) AS alerts, max(reason) AS reason, max(leased_until) > ? AS isClaimed FROM sw_alerts
       WHERE channel = ? AND status = 'pending' AND NOT (headlines = delivered_headlines AND amend_at > ?)
       HAVING count(*) > 0`,
      ...[now, this.channel, now],
    );
  }

  /**
   * Takes the alert that has waited longest, news before amendments.
   * It counts as in doubt from here on, in case this process dies.
   */
  claim(now: number, until: number): Claim | undefined {
    return this.store.transaction(() => {
      if (this.#pausedUntil() > now) return undefined;
      const row = this.store.get<ClaimRow>(
        `SELECT a.alert AS id, a.claim + 1 AS claim, a.content, a.edition, a.headlines, a.deliveries, a.failures,
           coalesce(a.in_doubt_since, ${postedByOriginalSince('a')}) AS inDoubtSince,
           a.reason, a.queued_at AS queuedAt, ${refOf('a')} AS posted, ${refOf('p')} AS thread
         FROM ${WAITING} AND ${DUE} <= ? ORDER BY a.message_id IS NOT NULL, a.due_at, a.alert LIMIT 1`,
        this.channel,
        now,
      );
      if (!row) return undefined;
      this.store.run(
        'UPDATE sw_alerts SET claim = ?, leased_until = ?, in_doubt_since = coalesce(in_doubt_since, ?) WHERE alert = ?',
        row.claim,
        until,
        row.inDoubtSince ?? now,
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
      this.store.run(
        'UPDATE sw_alerts SET leased_until = ? WHERE alert = ? AND claim = ?',
        until,
        id,
        claim,
      ) > 0
    );
  }

  /** It stays pending if the message changed while it was on its way. */
  delivered(alert: Claim, posted: MessageRef, now: number, amendAt: number): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, 'sent', 'pending'), delivered_edition = ?, reason = NULL,
         message_channel = ?, message_id = ?, in_doubt_since = NULL, failures = 0, due_at = ?, sent_at = coalesce(sent_at, ?),
         delivered_headlines = ?, deliveries = deliveries + 1, amend_at = ?, leased_until = 0
       WHERE alert = ?`,
      alert.edition,
      alert.edition,
      posted.channel,
      posted.id,
      now,
      now,
      alert.headlines,
      amendAt,
      alert.id,
    );
  }

  /** A status other than `pending` holds only for the edition that was claimed. */
  undelivered(alert: Claim, { status, reason, mayHaveArrived = false, retryAt = 0 }: Setback): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, ?, status), reason = ?, failures = failures + ?,
         due_at = ?, leased_until = 0, in_doubt_since = iif(?, in_doubt_since, ?)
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
