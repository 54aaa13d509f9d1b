import type { Subject } from '../../model/message.js';
import { matchesPattern } from '../../base/name-pattern.js';
import type { Store } from '../../history/store.js';

/** Mutes the problems that match all of its job pattern, rule and fingerprint. Null matches any. */
export interface Silence {
  readonly id: number;
  readonly job: string | null;
  readonly rule: string | null;
  readonly fingerprint: string | null;
  readonly reason: string;
  readonly expiresAt: number;
}

export class Silences {
  constructor(private readonly store: Store) {}

  active(now: number): Silence[] {
    return this.store.all(
      `SELECT silence AS id, job, rule, fingerprint, reason, expires_at AS expiresAt
       FROM sw_silences WHERE expires_at > ? ORDER BY expires_at, silence`,
      now,
    );
  }

  /** Returns a test of whether a problem is muted at this time. */
  at(now: number): (subject: Subject) => boolean {
    const silences = this.active(now);
    return (subject) =>
      silences.some(
        ({ job, rule, fingerprint }) =>
          (fingerprint ?? subject.fingerprint) === subject.fingerprint &&
          (rule ?? subject.rule) === subject.rule &&
          matchesPattern(job ?? '*', subject.job),
      );
  }

  /** Returns its id. A reaction to an `alert` makes its silences once, so it does not undo their expiry. */
  add(
    { job, rule, fingerprint, reason, expiresAt }: Omit<Silence, 'id'>,
    alert?: number,
  ): number | undefined {
    return this.store.get<{ id: number }>(
      `INSERT INTO sw_silences (job, rule, fingerprint, reason, expires_at, alert) SELECT ?, ?, ?, ?, ?, ?
       WHERE NOT EXISTS (SELECT 1 FROM sw_silences WHERE alert = ? AND fingerprint = ?) RETURNING silence AS id`,
      ...[job, rule, fingerprint, reason, expiresAt, alert, alert, fingerprint],
    )?.id;
  }

  /** False if no such silence is active. */
  expire(id: number, now: number): boolean {
    const sql = 'UPDATE sw_silences SET expires_at = ? WHERE silence = ? AND expires_at > ?';
    return this.store.run(sql, now, id, now) > 0;
  }

  /** The keys of the channel's messages whose reactions made silences. */
  reactedTo(channel: string): Set<string> {
    const sql = 'SELECT key FROM sw_silences CROSS JOIN sw_alerts USING (alert) WHERE channel = ?';
    return new Set(this.store.all<{ key: string }>(sql, channel).map(({ key }) => key));
  }

  forgetReaction(alert: number): void {
    this.store.run('DELETE FROM sw_silences WHERE alert = ?', alert);
  }
}
