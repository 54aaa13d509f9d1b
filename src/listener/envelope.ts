import { groupBy } from '../base/statistics.js';
import type { RunEvents, RunRef } from '../model/run.js';
import type { ListenerEvent } from '../spark/events/event-names.js';
import { checkEvent, type SparkEvent } from '../spark/events/events.js';
import { plainTaskEnd } from './plain-task-end.js';
import { redact, type Redactor } from './redaction/redact.js';

/** One event, redacted and checked. */
export interface Contents {
  readonly name: string;
  /** Undefined for the kinds of event that we pass on but do not read. */
  readonly event: SparkEvent | undefined;
  /** The event as JSON. If redaction changed nothing it is the original line, so longs above 2^53 keep their digits. */
  readonly json: () => string;
}

/** One event with its run's id. Log files, the bundled engine and Kafka all deliver events in this form. */
export interface Envelope extends RunRef, Contents {
  /** Counts from 0 within one run, as one producer sent it. */
  readonly seq: number;
}

/** The message never quotes the event, which may hold a secret. */
export class MalformedEvent extends Error {
  override readonly name = 'MalformedEvent';
}

/** @throws MalformedEvent */
export function parseEvent(line: string): ListenerEvent {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new MalformedEvent('it is not valid JSON');
  }
  if (typeof (value as Partial<ListenerEvent> | null)?.Event !== 'string')
    throw new MalformedEvent('it is not a JSON object with an "Event" field');
  return value as ListenerEvent;
}

/**
 * Only this function and the next two make an envelope's contents, so no event is passed on unredacted.
 * @param line The text that `raw` was parsed from, if any.
 * @throws MalformedEvent
 */
export function contentsOf(raw: ListenerEvent, line?: string, redactor: Redactor = redact): Contents {
  const redacted = redactor(raw);
  return checked(redacted, redacted === raw && line !== undefined ? verbatim(line) : serialized(redacted));
}

/**
 * For events that are usually read and not passed on. The text stays in the buffer, off the JavaScript heap.
 * @throws MalformedEvent
 */
export function contentsOfBytes(bytes: Buffer): Contents {
  const plain = contentsOfPlainTask(bytes);
  if (plain) return plain;

  const text = bytes.toString().trim();
  const raw = parseEvent(text);
  const redacted = redact(raw);
  // An envelope's JSON is one line, so indented text is not kept as it came.
  return checked(redacted, redacted === raw && !text.includes('\n') ? decoded(bytes) : serialized(redacted));
}

/** The fast path for a successful task's end, which is the commonest event. Undefined for any other event. */
export function contentsOfPlainTask(bytes: Buffer): Contents | undefined {
  const event = plainTaskEnd(bytes);
  return event && { name: event.Event, event, json: decoded(bytes) };
}

function checked(redacted: ListenerEvent, json: () => string): Contents {
  const check = checkEvent(redacted);
  if (check.kind === 'invalid') throw new MalformedEvent(check.reason);
  return { name: redacted.Event, event: check.kind === 'known' ? check.event : undefined, json };
}

// These closures are made outside `contentsOf`, so that an envelope retains the text or the parsed tree, never both.
const verbatim = (line: string) => (): string => line;
const decoded = (bytes: Buffer) => (): string => bytes.toString().trim();
const serialized = (event: ListenerEvent) => (): string => JSON.stringify(event);

export function envelopeOf({ runId, appId }: RunRef, seq: number, { name, event, json }: Contents): Envelope {
  return { runId, appId, seq, name, event, json };
}

/** Where a running job's events go. */
export interface EventSink {
  write(envelopes: readonly Envelope[]): void;
  close(): unknown;
}

/** One batch for each run, in the order of its events. */
export function batchesOf(envelopes: readonly Envelope[], backfill: boolean): RunEvents[] {
  return [...groupBy(envelopes, (envelope) => envelope.runId).values()].map((ofRun) => ({
    runId: ofRun[0].runId,
    appId: ofRun[0].appId,
    events: ofRun.flatMap((envelope) => envelope.event ?? []),
    backfill,
  }));
}
