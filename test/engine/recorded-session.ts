import { onTestFinished } from 'vitest';
import { type QueryResult, Session } from '../../src/engine/index.js';
import { EVENT, type ListenerEvent } from '../../src/spark/events/event-names.js';
import { checkEvent, type EventOf } from '../../src/spark/events/events.js';
import type { Properties } from '../../src/spark/settings/settings.js';

/** A session that keeps its events, and stops when the test ends. */
export class RecordedSession extends Session {
  readonly events: ListenerEvent[];

  constructor(settings: Properties = {}) {
    const events: ListenerEvent[] = [];
    super({
      appName: 'test',
      settings: { 'spark.default.parallelism': '2', ...settings },
      onEvent: (event) => events.push(event),
    });
    this.events = events;
    onTestFinished(() => this.stop());
  }

  /** Runs a script and gives its last result. */
  async last(script: string): Promise<QueryResult> {
    const results: QueryResult[] = [];
    for await (const result of this.script(script)) results.push(result);
    return results.at(-1)!;
  }

  /** The events of one kind, as the analyzers would read them. */
  eventsOf<Kind extends keyof typeof EVENT>(kind: Kind): EventOf<Kind>[] {
    return this.events
      .filter(({ Event }) => Event === EVENT[kind])
      .map((event) => {
        const check = checkEvent(event);
        if (check.kind !== 'known')
          throw new Error(`${event.Event} is not readable: ${JSON.stringify(check)}`);
        return check.event as EventOf<Kind>;
      });
  }
}

export function inAnyOrder(rows: readonly unknown[]): string[] {
  return rows.map((row) => JSON.stringify(row)).sort();
}
