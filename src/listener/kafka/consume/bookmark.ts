import { createHash } from 'node:crypto';
import type { IncomingRecord } from '../record.js';

/**
 * A position in a partition. An offset alone is not enough: a topic that was deleted and created again has other
 * records at the same offsets, and resuming there would skip them unnoticed.
 */
export interface Bookmark {
  /** Every record before this offset has been delivered to the caller. */
  readonly next: number;
  /** Where reading resumes: the last record seen, or the first part of a value still being joined. */
  readonly anchor: number;
  /** A hash of the record at `anchor`, which shows whether it is still the same record. */
  readonly hash: string;
}

export function formatBookmark(next: number, anchor: IncomingRecord): string {
  return `${next}:${anchor.offset}:${hashOf(anchor)}`;
}

export function parseBookmark(text: string | undefined): Bookmark | undefined {
  const [, next, anchor, hash] = /^(\d+):(\d+):(\w+)$/.exec(text ?? '') ?? [];
  return hash ? { next: Number(next), anchor: Number(anchor), hash } : undefined;
}

export function hashOf({ timestamp, key, value }: IncomingRecord): string {
  return createHash('sha256')
    .update(timestamp)
    .update(key ?? '')
    .update(value ?? '')
    .digest('hex')
    .slice(0, 16);
}
