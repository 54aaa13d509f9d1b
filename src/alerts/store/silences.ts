import { matchesPattern } from '../../base/name-pattern.js';
import type { Store } from '../../history/store.js';
import type { Subject } from '../message.js';

/** A silence mutes the problems that match its job pattern, its rule and its fingerprint. Null matches anything. */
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

  /** Returns a function that tells whether a problem is silenced at this time. */
  matcherAt(now: number): (subject: Subject) => boolean {
    const silences = this.active(now);
    return (subject) =>
      silences.some(
        ({ job, rule, fingerprint }) =>
          (fingerprint ?? subject.fingerprint) === subject.fingerprint &&
          (rule ?? subject.rule) === subject.rule &&
          matchesPattern(job ?? '*', subject.job),
      );
  }

  /**
   * Returns the new silence's id. `reactedTo` is the outbox entry whose :mute: reaction asks for the silence.
   * A reaction adds each of its silences only once, so reading it again does not renew one that has expired.
   */
  add(
    { job, rule, fingerprint, reason, expiresAt }: Omit<Silence, 'id'>,
    reactedTo?: number,
  ): number | undefined {
    return this.store.get<{ id: number }>(
      `INSERT INTO sw_silences (job, rule, fingerprint, reason, expires_at, alert) SELECT ?, ?, ?, ?, ?, ?
       WHERE NOT EXISTS (SELECT 1 FROM sw_silences WHERE alert = ? AND fingerprint = ?) RETURNING silence AS id`,
      ...[job, rule, fingerprint, reason, expiresAt, reactedTo, reactedTo, fingerprint],
    )?.id;
  }

  /** Returns false if no such silence is active. */
  expire(id: number, now: number): boolean {
    const sql = 'UPDATE sw_silences SET expires_at = ? WHERE silence = ? AND expires_at > ?';
    return this.store.run(sql, now, id, now) > 0;
  }

  /** The keys of the channel's messages whose :mute: reactions have added silences. */
  mutedKeys(channel: string): Set<string> {
    const sql = 'SELECT key FROM sw_silences CROSS JOIN sw_alerts USING (alert) WHERE channel = ?';
    return new Set(this.store.all<{ key: string }>(sql, channel).map(({ key }) => key));
  }

  removeReaction(entryId: number): void {
    this.store.run('DELETE FROM sw_silences WHERE alert = ?', entryId);
  }
}
