import { runIdOf, type RunRef } from '../model/run.js';
import { EVENT, type ListenerEvent } from '../spark/events/event-names.js';
import type { EventOf, SparkEvent } from '../spark/events/events.js';
import { contentsOf, envelopeOf, type Contents, type Envelope } from './envelope.js';
import { runRedactor } from './redaction/redact.js';

// Only executor and environment events come before the application's start. Past these limits, the start counts as
// lost.
export const MAX_HELD_EVENTS = 10_000;
const MAX_HELD_CHARACTERS = 32 * 1024 * 1024;

/**
 * Turns one application's events into envelopes. It holds them back until the application's start gives the run's id.
 */
export class RunStamper {
  readonly #redactor = runRedactor();
  #run: RunRef | undefined;
  #nextSeq = 0;
  #held: Contents[] = [];
  #heldCharacters = 0;

  constructor(private readonly fallbackAppId: string) {}

  /**
   * @param line The text that `event` was parsed from, if any.
   * @throws MalformedEvent, after which the stamper carries on as if it had not seen the event.
   */
  push(event: ListenerEvent, line?: string): Envelope[] {
    return this.pushContents(contentsOf(event, line, this.#redactor));
  }

  pushContents(contents: Contents): Envelope[] {
    if (this.#run) return [envelopeOf(this.#run, this.#nextSeq++, contents)];

    this.#held.push(contents);
    this.#heldCharacters += contents.json().length;
    if (contents.event?.Event === EVENT.applicationStart) return this.#release(contents.event);
    const full = this.#held.length >= MAX_HELD_EVENTS || this.#heldCharacters >= MAX_HELD_CHARACTERS;
    return full ? this.#release() : [];
  }

  /** Gives up waiting for the application's start. */
  flush(): Envelope[] {
    return this.#held.length > 0 ? this.#release() : [];
  }

  #release(start?: EventOf<'applicationStart'>): Envelope[] {
    const events = this.#held.flatMap(({ event }) => event ?? []);
    const setting = (key: string): string | undefined =>
      events.map((event) => settingsOf(event)?.[key]).find(Boolean);

    // Spark repeats the start's fields among its settings, so a run that lost its start keeps its id.
    const appId = [start?.['App ID'], setting('spark.app.id')].find(Boolean) ?? this.fallbackAppId;
    const attempt = start ? start['App Attempt ID'] : setting('spark.app.attempt.id');
    const times = [start?.Timestamp, Number(setting('spark.app.startTime')), ...events.map(timeOf)];
    const run = { appId, runId: runIdOf(appId, attempt ?? null, times.find(Number.isFinite) ?? 0) };

    this.#run = run;
    return this.#held.splice(0).map((contents) => envelopeOf(run, this.#nextSeq++, contents));
  }
}

function settingsOf(event: SparkEvent): Readonly<Record<string, string>> | null | undefined {
  if (event.Event === EVENT.environmentUpdate) return event['Spark Properties'];
  return 'Properties' in event ? event.Properties : undefined;
}

function timeOf(event: SparkEvent): number | undefined {
  if (event.Event === EVENT.taskEnd) return event['Task Info']['Launch Time'];
  if (event.Event === EVENT.jobStart) return event['Submission Time'];
  if ('time' in event) return event.time;
  return 'Timestamp' in event ? event.Timestamp : undefined;
}
