import { EVENT } from '../../spark/events/event-names.js';
import type { EventOf, SparkEvent } from '../../spark/events/events.js';
import { tasksByStage, type StageTasks } from './task-rows.js';

export type OtherEvent = Exclude<SparkEvent, EventOf<'taskEnd'>>;

/** Some events of one run, ready to be stored. It survives a trip through JSON. */
export interface Parcel {
  readonly tasks: readonly StageTasks[];
  readonly others: readonly OtherEvent[];
}

export function parcelOf(events: readonly SparkEvent[]): Parcel {
  return {
    tasks: tasksByStage(events.filter((event) => event.Event === EVENT.taskEnd)),
    others: events.filter((event) => event.Event !== EVENT.taskEnd),
  };
}
