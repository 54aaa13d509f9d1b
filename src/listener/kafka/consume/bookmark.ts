import { createHash } from 'node:crypto';
import type { IncomingRecord } from '../record.js';

/**
 * A place in a partition. An offset alone is not enough: a topic that was deleted and made again has
 * the same offsets for other records, and resuming there would skip them unseen.
 */
export interface Bookmark {
  /** Everything before this offset has been handed over. */
  readonly next: number;
  /** Where reading resumes: the last record seen, or the first part of a value still being joined. */
  readonly anchor: number;
  /** Shows whether the record at `anchor` is still the one that was seen. */
  readonly fingerprint: string;
}

export function formatBookmark(next: number, anchor: IncomingRecord): string {
  return `${next}:${anchor.offset}:${fingerprintOf(anchor)}`;
}

export function parseBookmark(text: string | undefined): Bookmark | undefined {
  const [, next, anchor, fingerprint] = /^(\d+):(\d+):(\w+)$/.exec(text ?? '') ?? [];
  return fingerprint ? { next: Number(next), anchor: Number(anchor), fingerprint } : undefined;
}

export function fingerprintOf({ timestamp, key, value }: IncomingRecord): string {
  const hash = createHash('sha256').update(timestamp);
  return hash
    .update(key ?? '')
    .update(value ?? '')
    .digest('hex')
    .slice(0, 16);
}
