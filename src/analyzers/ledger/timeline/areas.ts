/** The core time that a run held and used, in equal steps. A step holds its exact area, so the steps add up to the ledger. */
import { sum } from '../../../base/statistics.js';
import type { CoreAreas } from '../../../model/account/core-timeline.js';
import type { Schedule } from '../../../model/account/schedule.js';
import { busyCores } from '../busy-cores.js';

/** A few pixels each on a desktop. */
export const MOST_STEPS = 400;

/** @param origin The moment from which the steps count. `earlier` has what came before the schedule. */
export function areasOf(schedule: Schedule, origin: number, earlier?: CoreAreas): CoreAreas {
  const ms = schedule.to - origin;
  // A power of two, so that each step of an earlier part falls wholly into one step of the longer run.
  const stepMs = 2 ** Math.ceil(Math.log2(Math.max(1, ms / MOST_STEPS)));
  const busy = busyCores(schedule.stages);
  const heldCoreMs: number[] = [];
  const busyCoreMs: number[] = [];
  const earlierIn = (step: number, line: 'heldCoreMs' | 'busyCoreMs'): number => {
    if (!earlier) return 0;
    const merged = stepMs / earlier.stepMs;
    return sum(earlier[line].slice(step * merged, (step + 1) * merged));
  };
  for (let step = 0; step * stepMs < ms; step++) {
    const from = Math.max(schedule.from, origin + step * stepMs);
    const to = Math.min(schedule.to, origin + (step + 1) * stepMs);
    let used = 0;
    for (const held of schedule.cores.within({ from, to })) {
      // As in the ledger, no more cores are busy than are held.
      busy.visit(held, (level, start, end) => (used += Math.min(level, held.level) * (end - start)));
    }
    heldCoreMs.push(earlierIn(step, 'heldCoreMs') + schedule.cores.area({ from, to }));
    busyCoreMs.push(earlierIn(step, 'busyCoreMs') + used);
  }
  return { stepMs, heldCoreMs, busyCoreMs };
}
