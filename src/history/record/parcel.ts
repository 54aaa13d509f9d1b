import { EVENT } from '../../spark/events/event-names.js';
import type { EventOf, SparkEvent } from '../../spark/events/events.js';
import { peaksWith, type MemoryPeaks } from '../../spark/events/memory-peaks.js';
import { tasksByStage, type StageTasks } from './task-rows.js';

export type OtherEvent = Exclude<SparkEvent, EventOf<'taskEnd'>>;

/** Some events of one run, ready to be stored. It is plain JSON, so another thread can make it. */
export interface Parcel {
  readonly tasks: readonly StageTasks[];
  /** The memory peaks that those tasks reported, by executor id. */
  readonly peaks: readonly (readonly [string, MemoryPeaks])[];
  readonly others: readonly OtherEvent[];
}

export function parcelOf(events: readonly SparkEvent[]): Parcel {
  const taskEnds = events.filter((event) => event.Event === EVENT.taskEnd);
  return {
    tasks: tasksByStage(taskEnds),
    peaks: peaksByExecutor(taskEnds),
    others: events.filter((event) => event.Event !== EVENT.taskEnd),
  };
}

function peaksByExecutor(taskEnds: readonly EventOf<'taskEnd'>[]): Parcel['peaks'] {
  const peaks = new Map<string, MemoryPeaks>();
  for (const { 'Task Info': info, 'Task Executor Metrics': sample } of taskEnds) {
    const executorId = info['Executor ID'];
    if (sample && executorId) peaks.set(executorId, peaksWith(peaks.get(executorId), sample));
  }
  return [...peaks];
}
