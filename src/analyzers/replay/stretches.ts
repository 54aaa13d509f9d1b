/** The cores of one period over time, and what each kind of change does to them. */
import { lastAtOrBefore, lengthOf, overlapOf, type Step, type Steps } from '../../base/steps.js';
import type { TimeChange } from '../../model/account/claim.js';
import type { Period } from '../../model/account/schedule.js';
import { warmingCores } from './warm-up.js';

/** A stretch of the run as it was. */
export interface Stretch extends Step {
  /** The cores of `level` that can take a task. */
  readonly ready: number;
  /** The share of it that a faster driver still takes. */
  readonly kept: number;
  /** How many times as long its tasks take under a lower limit. Dynamic allocation keeps the executors for that long. */
  readonly slowed: number;
  /** The cores that Spark's planner counts. A resize changes them, and executors that come or go a little sooner do not. */
  readonly parallelism: number;
}

export function stretchesOf(period: Period, cores: Steps): Stretch[] {
  const held = cores.within(period);
  const warming = warmingCores(held, period.stages);
  return held.flatMap(({ level, ...span }) =>
    warming.within(span).map(({ from, to, level: unready }) => ({
      ...{ from, to, level, ready: Math.max(0, level - unready) },
      ...{ kept: 1, slowed: 1, parallelism: level },
    })),
  );
}

/** One period can get thousands of changes, so each visits only the stretches that it overlaps. */
export function changedStretches(before: readonly Stretch[], changes: readonly TimeChange[]): Stretch[] {
  const stretches = [...before];
  const starts = before.map(({ from }) => from);
  for (const change of changes) {
    const first = Math.max(0, lastAtOrBefore(starts, change.from));
    for (let i = lastAtOrBefore(starts, change.to); i >= first; i--) {
      const stretch = stretches[i];
      if (!stretch || overlapOf(stretch, change) === 0) continue;
      const pieces = piecesOf(stretch, change);
      stretches.splice(i, 1, ...pieces);
      starts.splice(i, 1, ...pieces.map(({ from }) => from));
    }
  }
  return stretches;
}

function piecesOf(stretch: Stretch, change: TimeChange): Stretch[] {
  const [from, to] = [Math.max(stretch.from, change.from), Math.min(stretch.to, change.to)];
  // A resize covers every stretch of the run, in each of a dozen replays.
  if (from === stretch.from && to === stretch.to) return [changed(stretch, change)];
  const pieces = [
    { ...stretch, to: from },
    changed({ ...stretch, from, to }, change),
    { ...stretch, from: to },
  ];
  return pieces.filter((piece) => lengthOf(piece) > 0);
}

function changed(stretch: Stretch, change: TimeChange): Stretch {
  const { kept, slowed, level, ready, parallelism } = stretch;
  const withCores = (coresFor: (cores: number) => number): Stretch => ({
    ...stretch,
    level: coresFor(level),
    ready: coresFor(ready),
    parallelism: change.kind === 'cores' ? parallelism : coresFor(parallelism),
  });
  switch (change.kind) {
    case 'hurry':
      return { ...stretch, kept: kept * (1 - Math.min(1, Math.max(0, change.share))) };
    case 'cores':
      return withCores((cores) => Math.min(change.atMost ?? Infinity, Math.max(change.atLeast ?? 0, cores)));
    case 'resize':
      return withCores((cores) => Math.ceil((cores * change.cores) / change.was));
    case 'limit':
      return {
        ...withCores((cores) => (cores >= change.was ? change.cores : Math.min(cores, change.cores))),
        slowed: slowed * Math.max(1, level / change.cores),
      };
  }
}
