import type { RunRef } from '../model/run.js';
import { EVENT, type ListenerEvent } from '../spark/event-names.js';
import { checkEvent, type EventOf, type SparkEvent } from '../spark/events.js';
import { redact } from './redaction/redact.js';
import { withoutBallast } from './task-end-ballast.js';

/** One event, redacted and checked. */
export interface Contents {
  readonly name: string;
  /** Undefined for the kinds of event that we pass on but do not read. */
  readonly event: SparkEvent | undefined;
  /** The original line where redaction changed nothing, so that longs above 2^53 keep their digits. */
  readonly json: () => string;
}

/** One event of a known run: the unit that every route carries. */
export interface Envelope extends RunRef, Contents {
  /** Counts from 0 within one run, as one producer sent it. */
  readonly seq: number;
}

/** Its message never quotes the event, which may hold a secret. */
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
 * This and `contentsOfBytes` are the only ways into an envelope, so nothing travels unredacted.
 * @param line The text that `raw` was parsed from, if any.
 * @throws MalformedEvent
 */
export function contentsOf(raw: ListenerEvent, line?: string): Contents {
  const redacted = redact(raw);
  return checked(redacted, redacted === raw && line !== undefined ? verbatim(line) : serialized(redacted));
}

/**
 * For an event that is read more often than it is passed on. Its text stays in the bytes, off the heap.
 * @throws MalformedEvent
 */
export function contentsOfBytes(bytes: Buffer): Contents {
  const text = bytes.toString().trim();
  const lean = withoutBallast(text);
  const raw = parseEvent(lean);
  // An envelope's JSON is one line, so indented text is not kept as it came.
  if (redact(raw) !== raw || text.includes('\n')) return contentsOf(lean === text ? raw : parseEvent(text));

  const contents = checked(raw, decoded(bytes));
  if (lean !== text && contents.event?.Event === EVENT.taskEnd)
    contents.event['Task Info'].Accumulables = deferredAccumulators(contents.json);
  return contents;
}

/** Only a stage's heaviest task has its accumulators read, so they are parsed when someone iterates. */
function deferredAccumulators(json: () => string): Iterable<unknown> {
  return {
    *[Symbol.iterator]() {
      yield* (JSON.parse(json()) as EventOf<'taskEnd'>)['Task Info'].Accumulables ?? [];
    },
  };
}

function checked(redacted: ListenerEvent, json: () => string): Contents {
  const check = checkEvent(redacted);
  if (check.kind === 'invalid') throw new MalformedEvent(check.reason);
  return { name: redacted.Event, event: check.kind === 'known' ? check.event : undefined, json };
}

// Made apart from `contentsOf`, so that a waiting envelope holds the text or the parsed tree, never both.
const verbatim = (line: string) => (): string => line;
const decoded = (bytes: Buffer) => (): string => bytes.toString().trim();
const serialized = (event: ListenerEvent) => (): string => JSON.stringify(event);

export function enclose({ runId, appId }: RunRef, seq: number, { name, event, json }: Contents): Envelope {
  return { runId, appId, seq, name, event, json };
}
