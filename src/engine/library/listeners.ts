/** A session's subscribers. None of them can harm a job, or another subscriber. */
import { inspect } from 'node:util';
import { EVENT, type ListenerEvent } from '../../spark/events/event-names.js';
import { checkEvent, type EventOf } from '../../spark/events/events.js';
import { SqlError } from '../../spark/sql/sql-error.js';

const KINDS = [
  'queryStart',
  'planUpdate',
  'queryEnd',
  'jobStart',
  'jobEnd',
  'stageSubmitted',
  'stageCompleted',
  'taskEnd',
  'driverMetrics',
  'largestRows',
  'hotKeys',
  'replan',
  'ruleDeclined',
  'applicationEnd',
] as const;

/** Another producer may leave these fields out of an event, but this engine always reports them. */
interface AlwaysReported {
  stageSubmitted: WithWholeStage;
  stageCompleted: WithWholeStage;
  taskEnd: { 'Task Metrics'?: Whole<NonNullable<EventOf<'taskEnd'>['Task Metrics']>> | null };
}

interface WithWholeStage {
  'Stage Info': { 'Number of Tasks': number; 'Parent IDs': number[] };
}

type Whole<T> = {
  [Field in keyof T]-?: T[Field] extends number | undefined ? number : Whole<NonNullable<T[Field]>>;
};

/** What a listener of each kind receives. `event` is every event, whole. */
export type SessionEvents = { [Kind in (typeof KINDS)[number]]: EventOf<Kind> } & AlwaysReported & {
    event: ListenerEvent;
  };

interface Subscription {
  readonly kind: keyof SessionEvents;
  readonly listener: (event: never) => unknown;
}

export class Listeners {
  private readonly subscriptions = new Set<Subscription>();

  add(subscription: Subscription): () => void {
    if (subscription.kind !== 'event' && !KINDS.includes(subscription.kind))
      throw new SqlError(`The kind of event must be one of event, ${KINDS.join(', ')}`);
    this.subscriptions.add(subscription);
    return () => void this.subscriptions.delete(subscription);
  }

  emit(event: ListenerEvent): void {
    for (const subscription of [...this.subscriptions]) {
      const { kind } = subscription;
      if (kind === 'event' || EVENT[kind] === event.Event) void deliver(subscription, event);
    }
  }
}

/** Runs the listener at once, on a copy of its own. What it throws, now or later, becomes a warning. */
async function deliver({ kind, listener }: Subscription, event: ListenerEvent): Promise<void> {
  try {
    const copy = structuredClone(event);
    const check = kind === 'event' ? undefined : checkEvent(copy);
    await listener((check?.kind === 'known' ? check.event : copy) as never);
  } catch (error) {
    process.emitWarning(`A listener for ${kind} failed`, {
      type: 'ShufflewatchWarning',
      detail: inspect(error),
    });
  }
}
