/**
 * The history's own time, by which its rows age. It follows the machine's clock, but never runs backwards, and a
 * long step forward counts only after the clock has run on for three more days. That tells a wrong clock, which
 * is soon corrected (first example), from a service that was switched off for months (second example):
 *
 *   the clock reads    1 March 2027   1 March 2029   2 March 2029   3 March 2027   4 March 2027
 *   a row's age        0              0              0              0              1 day
 *
 *   the clock reads    1 March        1 July         2 July         3 July         4 July
 *   a row's age        0              0              0              0              122 days
 *
 * In any doubt a row is given the younger age, so a jump of the clock can delay pruning but never bring it forward.
 */
import { DAY_MS, HOUR_MS } from '../../base/time-spans.js';

/** A step up to this long counts at once. */
const SHORT_STEP_MS = HOUR_MS;
/** Longer than a weekend, during which a wrong clock may go unnoticed. */
const CONFIRMATION_MS = 3 * DAY_MS;
/** A scheduled command runs at least this often. A longer step is an outage or a fault. */
const LONGEST_SCHEDULE_MS = 35 * DAY_MS;

/** A stretch of the history's time that adds nothing to any age. */
interface Gap {
  readonly from: number;
  readonly to: number;
  /** How long the clock has run on since the gap. Null if the clock was set back instead: the gap will never count. */
  readonly confirmedMs: number | null;
}

export interface OwnTime {
  /** New rows are stamped with this time. */
  readonly time: number;
  /** What the machine's clock last read. */
  readonly readAt: number;
  /** Oldest first. */
  readonly gaps: readonly Gap[];
  /** The size of each step back of the clock. If a step back was the error, an equal step forward will follow. */
  readonly setbacks: readonly number[];
}

export function advance(own: OwnTime, now: number): OwnTime {
  const step = now - own.readAt;
  if (step < 0) {
    const gaps = -step > SHORT_STEP_MS ? refute(own.gaps, -step) : own.gaps;
    return { time: own.time, readAt: now, gaps, setbacks: [...own.setbacks, -step] };
  }
  const { passed, setbacks } = withoutUndoneSetbacks(step, own.setbacks);
  const time = own.time + passed;
  const gaps = own.gaps.flatMap((gap) => confirm(gap, passed) ?? []);
  if (passed > SHORT_STEP_MS) gaps.push({ from: own.time, to: time, confirmedMs: 0 });
  return { time, readAt: now, gaps, setbacks };
}

/** A row that was stamped before the returned time is certainly older than `age`. */
export function cutoffFor({ time, gaps }: OwnTime, age: number): number {
  return gaps.reduceRight(
    (cutoff, { from, to }) => (cutoff < to ? cutoff - (to - from) : cutoff),
    time - age,
  );
}

/** The time that does not count yet, and will if the clock is not set back. */
export function unconfirmedMs({ gaps }: OwnTime): number {
  return gaps.reduce((ms, { from, to, confirmedMs }) => (confirmedMs === null ? ms : ms + to - from), 0);
}

/** The same time, but with every unconfirmed gap counted at once. */
export function trusted(own: OwnTime): OwnTime {
  return { ...own, gaps: own.gaps.filter(({ confirmedMs }) => confirmedMs === null) };
}

/** Adds `passed` to the gap's confirmation. Returns undefined once the gap counts towards ages. */
function confirm(gap: Gap, passed: number): Gap | undefined {
  if (gap.confirmedMs === null) return gap;
  // Otherwise a wrong clock could confirm its jump with a second one.
  const isUnusual = Math.max(passed, gap.to - gap.from) > LONGEST_SCHEDULE_MS;
  const confirmedMs = gap.confirmedMs + (isUnusual ? Math.min(passed, DAY_MS) : passed);
  return confirmedMs < CONFIRMATION_MS ? { ...gap, confirmedMs } : undefined;
}

/** The clock was set back by `ms`, which shows that this much of the latest gaps never passed. */
function refute(gaps: readonly Gap[], ms: number): Gap[] {
  const newestFirst: Gap[] = [];
  let left = ms;
  for (const gap of gaps.toReversed()) {
    const cut = gap.confirmedMs === null ? gap.to : Math.max(gap.from, gap.to - left);
    left -= gap.to - cut;
    newestFirst.push({ from: cut, to: gap.to, confirmedMs: null }, { ...gap, to: cut });
  }
  return newestFirst.filter(({ from, to }) => from < to).reverse();
}

/**
 * Takes from a step forward the part that only undoes earlier steps back. To undo a step back, the step must be at
 * least half as large. Otherwise a step back that corrected the clock would cancel the real time that follows it.
 */
function withoutUndoneSetbacks(
  step: number,
  earlier: readonly number[],
): { passed: number; setbacks: number[] } {
  const setbacks: number[] = [];
  let rest = step;
  for (const setback of earlier.toSorted((a, b) => b - a)) {
    const returned = rest >= setback / 2 ? Math.min(rest, setback) : 0;
    rest -= returned;
    if (returned < setback) setbacks.push(setback - returned);
  }
  // After a long step back is undone, the rest may have passed before that step, and so before the newest rows.
  return { passed: step - rest > SHORT_STEP_MS ? 0 : rest, setbacks };
}
