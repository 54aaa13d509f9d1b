import { JOBS_PER_PAGE } from '../paging.js';
import type { PeriodTotals } from '../schemas/overview.js';
import type { OverviewSort } from './choices.js';

type Figure = keyof PeriodTotals;

const BY_TIME_WASTED: readonly Figure[] = ['wastedCoreMs', 'wastedWallMs', 'runsWithFindings'];
const BY_WASTE: readonly Figure[] = ['wastedMoney', ...BY_TIME_WASTED];

/** A later figure settles a tie. Money comes before core time, which so ranks whatever has no price. */
const FIGURES: Readonly<Record<OverviewSort, readonly Figure[]>> = {
  wasted: BY_WASTE,
  'wasted-core': BY_TIME_WASTED,
  'wasted-wall': ['wastedWallMs', ...BY_WASTE],
  held: ['heldMoney', 'heldCoreMs', ...BY_WASTE],
  saved: ['savedMoney', 'savedCoreMs', ...BY_WASTE],
  runs: ['runs', ...BY_WASTE],
  failed: ['failedRuns', ...BY_WASTE],
  name: [],
};

/** Largest first, and then by name. */
export function ranked<Line extends Partial<PeriodTotals>>(
  lines: readonly Line[],
  sort: OverviewSort,
  nameOf: (line: Line) => string,
): Line[] {
  return lines.toSorted((a, b) => {
    for (const figure of FIGURES[sort]) {
      const difference = (b[figure] ?? 0) - (a[figure] ?? 0);
      if (difference !== 0) return difference;
    }
    const [first, second] = [nameOf(a).toLowerCase(), nameOf(b).toLowerCase()];
    return Number(first > second) - Number(first < second);
  });
}

export function pageOf<Line>(lines: readonly Line[], page: number): { count: number; shown: Line[] } {
  return { count: lines.length, shown: lines.slice((page - 1) * JOBS_PER_PAGE, page * JOBS_PER_PAGE) };
}
