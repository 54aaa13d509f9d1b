/** Writes and reads the Kafka record format. The format is a public contract: see docs/kafka.md. */
import type { KafkaMessage } from 'kafkajs';
import type { RunRef } from '../../model/run.js';
import { contentsOfBytes, envelopeOf, MalformedEvent, type Envelope } from '../envelope.js';

export const VERSION = '1';
/** Half of a broker's default limit. */
export const MAX_VALUE_BYTES = 512 * 1024;
/** Twice what the longest line of an event log needs. */
export const MAX_PARTS = 512;

export interface OutgoingRecord {
  readonly key: string;
  readonly value: Buffer;
  readonly headers: Record<string, string>;
}

export type IncomingRecord = Pick<KafkaMessage, 'offset' | 'timestamp' | 'key' | 'value' | 'headers'>;

/** What a record's key and headers say. */
export interface RecordMetadata extends RunRef {
  readonly seq: number;
  readonly backfill: boolean;
  /** Counts from 1. A value that was not split is part 1 of 1. */
  readonly part: number;
  readonly parts: number;
}

export type Received =
  | {
      readonly kind: 'event';
      readonly offset: string;
      readonly envelope: Envelope;
      readonly backfill: boolean;
    }
  | { readonly kind: 'rejected'; readonly offset: string; readonly reason: string };

export function recordsOf(envelope: Envelope, backfill: boolean): OutgoingRecord[] {
  const key = envelope.appId;
  const value = Buffer.from(envelope.json());
  const headers = {
    'sw-version': VERSION,
    'sw-run': envelope.runId,
    'sw-seq': String(envelope.seq),
    ...(backfill && { 'sw-backfill': 'true' }),
  };
  if (value.length <= MAX_VALUE_BYTES) return [{ key, value, headers }];

  const parts = Math.ceil(value.length / MAX_VALUE_BYTES);
  return Array.from({ length: parts }, (_, index) => ({
    key,
    value: value.subarray(index * MAX_VALUE_BYTES, (index + 1) * MAX_VALUE_BYTES),
    headers: { ...headers, 'sw-part': `${index + 1}/${parts}` },
  }));
}

/** @throws MalformedEvent */
export function metadataOf({ key, headers = {} }: IncomingRecord): RecordMetadata {
  const header = (name: string, form: RegExp, fallback?: string): string => {
    const text = headers[name]?.toString() ?? fallback;
    if (text === undefined) throw new MalformedEvent(`it has no ${name} header`);
    if (!form.test(text)) throw new MalformedEvent(`its ${name} header is malformed`);
    return text;
  };

  const version = header('sw-version', /^[\d.]{1,9}$/);
  if (version !== VERSION)
    throw new MalformedEvent(`its sw-version is ${version}, and only ${VERSION} is known`);
  if (!key?.length) throw new MalformedEvent('it has no application id as its key');
  const [part = 1, parts = 1] = header('sw-part', /^[1-9]\d*\/[1-9]\d*$/, '1/1')
    .split('/')
    .map(Number);
  if (part > parts || parts > MAX_PARTS) throw new MalformedEvent('its sw-part header is out of range');

  return {
    appId: key.toString(),
    runId: header('sw-run', /^[\w-]{1,64}$/),
    seq: Number(header('sw-seq', /^\d{1,15}$/)),
    backfill: 'sw-backfill' in headers,
    part,
    parts,
  };
}

/**
 * Redacts again, since anyone may produce to the topic.
 * @throws MalformedEvent
 */
export function receive({ offset }: IncomingRecord, metadata: RecordMetadata, value: Buffer): Received {
  return {
    kind: 'event',
    offset,
    envelope: envelopeOf(metadata, metadata.seq, contentsOfBytes(value)),
    backfill: metadata.backfill,
  };
}

export function reject({ offset }: IncomingRecord, reason: string): Received {
  return { kind: 'rejected', offset, reason };
}
