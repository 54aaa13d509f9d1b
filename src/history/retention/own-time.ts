/**
 * The time by which a history ages. It follows the machine's clock, but never runs backwards, and a long step
 * counts only once the clock has gone on from it for three days. That is what tells a service that was off from a
 * clock that is wrong, which is set right again:
 *
 *   the clock reads    1 March 2027   1 March 2029   2 March 2029   3 March 2027   4 March 2027
 *   a row's age        0              0              0              0              1 day
 *
 *   the clock reads    1 March        1 July         2 July         3 July         4 July
 *   a row's age        0              0              0              0              122 days
 *
 * Every doubt is settled towards the younger age, so a jump can delay pruning and does not hasten it.
 */
import { DAY_MS, HOUR_MS } from '../../base/time-spans.js';

/** A step up to this long counts at once. */
const SHORT_STEP_MS = HOUR_MS;
/** Longer than a weekend, over which nobody may notice a wrong clock. */
const CONFIRMATION_MS = 3 * DAY_MS;
/** A scheduled command runs at least this often. A longer step is an outage or a fault. */
const LONGEST_SCHEDULE_MS = 35 * DAY_MS;

/** A stretch of the history's time that adds nothing to any age. */
interface Gap {
  readonly from: number;
  readonly to: number;
  /** How long the clock has gone on since. Null once it has gone back instead: the gap will never count. */
  readonly confirmedMs: number | null;
}

export interface OwnTime {
  /** What is stored now is stamped with this. */
  readonly time: number;
  /** What the machine's clock last read. */
  readonly readAt: number;
  /** Oldest first. */
  readonly gaps: readonly Gap[];
  /** How far the clock has gone back, each time. If that was its mistake, it will come forward by as much. */
  readonly setbacks: readonly number[];
}

export function advance(own: OwnTime, now: number): OwnTime {
  const step = now - own.readAt;
  if (step < 0) {
    const gaps = -step > SHORT_STEP_MS ? refute(own.gaps, -step) : own.gaps;
    return { time: own.time, readAt: now, gaps, setbacks: [...own.setbacks, -step] };
  }
  const { passed, setbacks } = lessReturns(step, own.setbacks);
  const time = own.time + passed;
  const gaps = own.gaps.flatMap((gap) => confirm(gap, passed) ?? []);
  if (passed > SHORT_STEP_MS) gaps.push({ from: own.time, to: time, confirmedMs: 0 });
  return { time, readAt: now, gaps, setbacks };
}

/** What was stamped before the result is surely older than `age`. */
export function cutoffFor({ time, gaps }: OwnTime, age: number): number {
  return gaps.reduceRight(
    (cutoff, { from, to }) => (cutoff < to ? cutoff - (to - from) : cutoff),
    time - age,
  );
}

/** How much time will count if the clock goes on as it is. */
export function unconfirmedMs({ gaps }: OwnTime): number {
  return gaps.reduce((ms, { from, to, confirmedMs }) => (confirmedMs === null ? ms : ms + to - from), 0);
}

/** The same time, with the clock taken at its word. */
export function trusted(own: OwnTime): OwnTime {
  return { ...own, gaps: own.gaps.filter(({ confirmedMs }) => confirmedMs === null) };
}

/** Undefined once the gap counts. */
function confirm(gap: Gap, passed: number): Gap | undefined {
  if (gap.confirmedMs === null) return gap;
  // Otherwise a wrong clock could confirm its jump with a second one.
  const isUnusual = Math.max(passed, gap.to - gap.from) > LONGEST_SCHEDULE_MS;
  const confirmedMs = gap.confirmedMs + (isUnusual ? Math.min(passed, DAY_MS) : passed);
  return confirmedMs < CONFIRMATION_MS ? { ...gap, confirmedMs } : undefined;
}

/** The clock has gone back by `ms`, so that much of the latest gaps never passed. */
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
 * The part of a step that is no return from a setback. Only a step of about its size can be one: a setback that
 * put the clock right would otherwise swallow all the time that follows it.
 */
function lessReturns(step: number, earlier: readonly number[]): { passed: number; setbacks: number[] } {
  const setbacks: number[] = [];
  let rest = step;
  for (const setback of earlier.toSorted((a, b) => b - a)) {
    const returned = rest >= setback / 2 ? Math.min(rest, setback) : 0;
    rest -= returned;
    if (returned < setback) setbacks.push(setback - returned);
  }
  // The rest of a long return may have passed before the setback, and so before what the slow clock stamped.
  return { passed: step - rest > SHORT_STEP_MS ? 0 : rest, setbacks };
}
