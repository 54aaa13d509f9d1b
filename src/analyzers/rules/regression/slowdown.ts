/**
 * Has a query become slower than it was? With these times, newest first, and equal inputs,
 *
 *     now 31   earlier 29 30 | 10 11 9 10 12
 *
 * the slowdown began two runs ago, and the five before it are the baseline. Were the slow runs part of the
 * baseline, a lasting slowdown would hide itself from its second run on.
 */
import { median, ratio } from '../../../base/statistics.js';
import type { Timing } from '../../../model/comparison.js';

/** Two weeks of a daily job, so that a weekly peak is in it twice. */
const BASELINE_RUNS = 14;
/** In a baseline of at least this many runs, the slowest run is ignored as an outlier. */
const RUNS_WITH_AN_OUTLIER = 5;
/** A run with less than a tenth of the input says nothing about how long this one should take. */
const MAX_GROWTH = 10;
/** A run can be this much slower than the slowest baseline run and still be noise. */
const NOISE_MARGIN = 1.2;

export type Measure = 'ms' | 'coreMs';

export interface Slowdown<Run> {
  readonly measure: Measure;
  /** Newest first. */
  readonly baseline: readonly Run[];
  /** How many runs in a row are slow, this one included. */
  readonly runs: number;
}

export interface SlowdownLimits {
  readonly slowerFactor: number;
  readonly minRuns: number;
}

/** `earlier` is newest first. */
export function slowdownOf<Run extends Timing>(
  now: Timing,
  earlier: readonly Run[],
  measure: Measure,
  limits: SlowdownLimits,
): Slowdown<Run> | undefined {
  for (let start = earlier.length - 1; start >= 0; start--) {
    const baseline = earlier
      .slice(start, start + BASELINE_RUNS)
      .filter((run) => (growthOf(run, now) ?? Infinity) <= MAX_GROWTH);
    if (baseline.length < Math.max(limits.minRuns, 1)) continue;
    const isSlow = (run: Timing): boolean => {
      const times = scaledTimes(baseline, run, measure).sort((a, b) => b - a);
      const slowest = times[times.length >= RUNS_WITH_AN_OUTLIER ? 1 : 0] ?? Infinity;
      return run[measure] > Math.max(median(times) * limits.slowerFactor, slowest * NOISE_MARGIN);
    };
    if (isSlow(now) && earlier.slice(0, start).every(isSlow)) return { measure, baseline, runs: start + 1 };
  }
  return undefined;
}

/** What the baseline would have taken on this run's input. */
export function expectedOf(baseline: readonly Timing[], now: Timing, measure: Measure): number {
  return median(scaledTimes(baseline, now, measure));
}

/**
 * How many times larger the input has become, in bytes or in rows. Undefined if only the later run read any.
 * It is never below 1: much of a query's time is fixed, so less input does not promise less time.
 */
export function growthOf(before: Timing, after: Timing): number | undefined {
  const growths = (['inputBytes', 'inputRecords'] as const).map((input) =>
    after[input] > before[input] ? ratio(after[input], before[input]) : 1,
  );
  return growths.every((growth) => growth !== undefined) ? Math.max(...growths) : undefined;
}

/** The times of the baseline runs, each scaled up by the growth of the input since that run. */
function scaledTimes(baseline: readonly Timing[], now: Timing, measure: Measure): number[] {
  return baseline.flatMap((run) => {
    const growth = growthOf(run, now);
    return growth === undefined ? [] : run[measure] * growth;
  });
}
