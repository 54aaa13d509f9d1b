/** A notification is stored in the transaction that finds its alerts, and is delivered from here afterwards. */
import { lastWriteBeforeRestore } from '../../history/database/restored.js';
import { RUNS } from '../../history/runs/run-info.js';
import type { Store } from '../../history/store.js';
import type { Message, MessageRef } from '../message.js';
import type { Notification } from '../notification.js';
import { parseContent } from './content.js';

/** A notification, and how far its delivery has got. */
export interface OutboxEntry {
  readonly id: number;
  readonly notification: Notification;
  readonly kind: Message['kind'];
  /** A hash of what the message shows. The entry is pending until this edition has been delivered. */
  readonly edition: string;
  /** Each problem and severity that the message shows or has shown. An update that adds none is not urgent. */
  readonly headlines: readonly string[];
  readonly status: 'held' | 'pending' | 'sent' | 'failed';
  /** Why the entry is held, or why its last try failed. */
  readonly reason: string | null;
  readonly queuedAt: number | null;
  readonly deliveries: number;
  /** Failed tries since the last delivery. */
  readonly failures: number;
  /** Rises each time that a process takes the entry for delivery, so that the process before it can tell. */
  readonly claim: number;
  readonly posted: MessageRef | undefined;
  /** The message to which this one is a reply. */
  readonly thread: MessageRef | undefined;
  /** A post was tried at this time, and it is not known whether it arrived. */
  readonly inDoubtSince: number | null;
}

export interface QueueOptions {
  readonly now: number;
  /** Absent for a digest. */
  readonly run?: number;
  /** The key of the report in whose thread the message goes. */
  readonly replyTo?: string;
  /** Stores the entry with this reason, and does not send it. */
  readonly heldBecause?: string;
}

type Row = Omit<OutboxEntry, 'notification' | 'headlines' | 'posted' | 'thread'> &
  Record<'content' | 'headlines', string> &
  Record<'posted' | 'thread', string | null>;

const refOf = (table: string): string =>
  `iif(${table}.message_id IS NULL, NULL, json_object('channel', ${table}.message_channel, 'id', ${table}.message_id))`;

const COLUMNS = `a.alert AS id, a.content, a.kind, a.edition, a.headlines, a.status, a.reason, a.queued_at AS queuedAt,
  a.deliveries, a.failures, a.claim, ${refOf('a')} AS posted, ${refOf('p')} AS thread, a.in_doubt_since AS inDoubtSince`;

/** One channel's entries as `a`, each with the entry that it replies to as `p`. */
const ENTRIES = 'sw_alerts a LEFT JOIN sw_alerts p ON p.alert = a.parent WHERE a.channel = ?';

/** A reply waits until its report has been posted, or never will be. */
const SENDABLE = `${ENTRIES} AND a.status = 'pending' AND (p.status IS NOT 'pending' OR p.message_id IS NOT NULL)`;

const DUE_AT = 'max(a.due_at, a.leased_until, iif(a.headlines = a.delivered_headlines, a.amend_at, 0))';

export function mayBePosted({ posted, inDoubtSince }: OutboxEntry): boolean {
  return posted !== undefined || inDoubtSince !== null;
}

/** One channel's part of the outbox. Several processes may work on it at once. */
export class Outbox {
  constructor(
    private readonly store: Store,
    private readonly channel: string,
  ) {}

  entry(key: string): OutboxEntry | undefined {
    const row = this.store.get<Row>(`SELECT ${COLUMNS} FROM ${ENTRIES} AND a.key = ?`, this.channel, key);
    return row && entryOf(row);
  }

  deliveredHeadlines(key: string): string[] {
    const sql = 'SELECT delivered_headlines AS json FROM sw_alerts WHERE channel = ? AND key = ?';
    return JSON.parse(this.store.get<{ json: string }>(sql, this.channel, key)?.json ?? '[]') as string[];
  }

  /** Adds the entry, or replaces the one with the same key. An edition that has been delivered is not queued again. */
  put(
    {
      notification,
      kind,
      edition,
      headlines,
    }: Pick<OutboxEntry, 'notification' | 'kind' | 'edition' | 'headlines'>,
    { now, run, replyTo, heldBecause }: QueueOptions,
  ): void {
    const [status, queuedAt] = heldBecause === undefined ? ['pending', now] : ['held', null];
    this.store.run(
      `INSERT INTO sw_alerts (channel, key, kind, run, status, reason, created_at, queued_at, edition, headlines, content, parent)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT alert FROM sw_alerts WHERE channel = ? AND key = ?))
       ON CONFLICT DO UPDATE SET edition = excluded.edition, headlines = excluded.headlines, content = excluded.content,
         queued_at = iif(excluded.status = 'held', NULL, coalesce(queued_at, excluded.queued_at)),
         reason = iif('held' IN (status, excluded.status) OR excluded.edition = delivered_edition, excluded.reason, reason),
         status = CASE WHEN excluded.edition = delivered_edition AND in_doubt_since IS NULL THEN 'sent'
           WHEN excluded.edition = edition AND 'held' NOT IN (status, excluded.status) THEN status
           ELSE excluded.status END`,
      ...[this.channel, notification.key, kind, run, status, heldBecause, now, queuedAt],
      ...[edition, JSON.stringify(headlines), JSON.stringify(notification), this.channel, replyTo],
    );
  }

  countQueuedSince(kind: Message['kind'], since: number): number {
    const sql = 'SELECT count(*) AS n FROM sw_alerts WHERE channel = ? AND kind = ? AND queued_at > ?';
    return this.store.get<{ n: number }>(sql, this.channel, kind, since)?.n ?? 0;
  }

  hasPending(kind: Message['kind']): boolean {
    const sql = "SELECT 1 FROM sw_alerts WHERE channel = ? AND status = 'pending' AND kind = ?";
    return this.store.get(sql, this.channel, kind) !== undefined;
  }

  /** When the next entry may be tried. Undefined if none is waiting. */
  nextDue(): number | undefined {
    const sql = `SELECT min(${DUE_AT}) AS due FROM ${SENDABLE}`;
    const due = this.store.get<{ due: number | null }>(sql, this.channel)?.due ?? null;
    return due === null ? undefined : Math.max(due, this.#pausedUntil());
  }

  /** Ends our own waits between tries and between updates. A pause and another process's lease still hold. */
  clearBackOffs(): void {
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

  /** Counts the pending entries, except updates that are not due yet. `reason` is why a try of one of them failed. */
  backlog(now: number): { entries: number; reason: string | null; isClaimed: 0 | 1 } | undefined {
    return this.store.get(
      `SELECT count(*) AS entries, max(reason) AS reason, max(leased_until) > ? AS isClaimed FROM sw_alerts
       WHERE channel = ? AND status = 'pending' AND NOT (headlines = delivered_headlines AND amend_at > ?)
       HAVING count(*) > 0`,
      ...[now, this.channel, now],
    );
  }

  /**
   * Leases the entry that has waited longest to this process, first posts before updates.
   * The stored entry is in doubt from here on, in case this process dies while it posts.
   */
  claim(now: number, until: number): OutboxEntry | undefined {
    return this.store.transaction(() => {
      if (this.#pausedUntil() > now) return undefined;
      const row = this.store.get<Row>(
        `SELECT ${COLUMNS} FROM ${SENDABLE} AND ${DUE_AT} <= ? ORDER BY a.message_id IS NOT NULL, a.due_at, a.alert LIMIT 1`,
        this.channel,
        now,
      );
      if (!row) return undefined;
      const claim = row.claim + 1;
      const inDoubtSince = row.inDoubtSince ?? this.#inDoubtByRestore(row);
      const sql = 'UPDATE sw_alerts SET claim = ?, leased_until = ?, in_doubt_since = ? WHERE alert = ?';
      this.store.run(sql, claim, until, inDoubtSince ?? now, row.id);
      return entryOf({ ...row, claim, inDoubtSince });
    });
  }

  /**
   * In a history that was restored from a backup, the original may have posted the message after the backup was
   * made. It cannot have posted about a run that started after the restore.
   */
  #inDoubtByRestore({ id, posted }: Row): number | null {
    if (posted !== null) return null;
    const sql = `SELECT coalesce((SELECT started_at FROM ${RUNS} WHERE run = a.run), created_at) AS since
      FROM sw_alerts a WHERE alert = ?`;
    return lastWriteBeforeRestore(
      this.store.database,
      this.store.get<{ since: number }>(sql, id)?.since ?? 0,
    );
  }

  /** Returns false if the lease ran out and another process has claimed the entry. */
  renew({ id, claim }: OutboxEntry, until: number): boolean {
    const sql = 'UPDATE sw_alerts SET leased_until = ? WHERE alert = ? AND claim = ?';
    return this.store.run(sql, until, id, claim) > 0;
  }

  /** The entry stays pending if it got a new edition while the claimed one was being sent. */
  markDelivered(entry: OutboxEntry, posted: MessageRef, now: number, nextUpdateAt: number): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, 'sent', 'pending'), delivered_edition = ?, reason = NULL,
         message_channel = ?, message_id = ?, in_doubt_since = NULL, failures = 0, due_at = ?, sent_at = coalesce(sent_at, ?),
         delivered_headlines = ?, deliveries = deliveries + 1, amend_at = ?, leased_until = 0
       WHERE alert = ?`,
      ...[entry.edition, entry.edition, posted.channel, posted.id, now, now],
      ...[JSON.stringify(entry.headlines), nextUpdateAt, entry.id],
    );
  }

  /** `held` and `failed` apply only to the claimed edition. A newer edition gets its own try. */
  markUndelivered(
    entry: OutboxEntry,
    { status, reason, mayHaveArrived = false, retryAt = 0 }: Undelivered,
  ): void {
    this.store.run(
      `UPDATE sw_alerts SET status = iif(edition = ?, ?, status), reason = ?, failures = failures + ?,
         due_at = ?, leased_until = 0, in_doubt_since = iif(?, in_doubt_since, ?)
       WHERE alert = ? AND claim = ?`,
      ...[entry.edition, status, reason, Number(status !== 'held'), retryAt],
      ...[Number(mayHaveArrived), entry.inDoubtSince, entry.id, entry.claim],
    );
  }

  /** Reading a channel needs its id. Slack answers every post with the id, even a post to the channel's name. */
  knownChannelId(): string | undefined {
    const sql =
      'SELECT message_channel AS id FROM sw_alerts WHERE +channel = ? AND message_channel IS NOT NULL ORDER BY alert DESC LIMIT 1';
    return this.store.get<{ id: string }>(sql, this.channel)?.id;
  }
}

interface Undelivered {
  readonly status: 'pending' | 'held' | 'failed';
  readonly reason: string;
  readonly mayHaveArrived?: boolean;
  readonly retryAt?: number;
}

function entryOf({ content, headlines, posted, thread, ...state }: Row): OutboxEntry {
  const refFrom = (json: string | null): MessageRef | undefined =>
    json === null ? undefined : (JSON.parse(json) as MessageRef);
  return {
    ...state,
    notification: parseContent(content),
    headlines: JSON.parse(headlines) as string[],
    posted: refFrom(posted),
    thread: refFrom(thread),
  };
}
