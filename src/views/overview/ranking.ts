import type { PeriodTotals } from '../schemas/pages/overview.js';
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

/**
 * The terms of an ORDER BY: largest first, and then by name.
 * @param figures Those that the list has as columns.
 */
export function orderOf(sort: OverviewSort, name: string, figures: readonly string[]): string {
  const terms = FIGURES[sort]
    .filter((each) => figures.includes(each))
    .map((each) => `coalesce(${each}, 0) DESC`);
  return [...(sort === 'name' ? [`lower(${name})`] : terms), name].join(', ');
}
