/** A run's problems: as a list, by kind, and one with the queries that have it. */
import { groupBy } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import { readBill } from '../../history/money/bill.js';
import { talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { largestFirst, wasteOfRun } from '../../model/findings/cost.js';
import { SEVERITIES } from '../../model/findings/finding.js';
import { describePlace } from '../../model/findings/place.js';
import { titleOf } from '../../model/findings/report.js';
import { amountOf, type Rate } from '../../model/money.js';
import { shortList } from '../paging.js';
import { readRunContext } from '../runs/context.js';
import { withMoney } from '../runs/priced.js';
import type { Problem } from '../schemas/finding.js';
import type { ProblemFilter, ProblemList } from '../schemas/pages/run-lists.js';
import type { ProblemKind } from '../schemas/pages/run-page.js';
import type { ProblemPage } from '../schemas/pages/run-parts.js';
import { matcherOf, pageOf, ROWS_PER_PAGE } from './listing.js';
import { readQueryList } from './queries.js';

const QUERIES_OF_PROBLEM = 10;

export function readProblemList(stored: StoredRun, filter: ProblemFilter, size = ROWS_PER_PAGE): ProblemList {
  const { search, kind, page } = filter;
  const [run, matches] = [readRunContext(stored), matcherOf(search)];
  const problems = withMoney(talliesOf(stored), run).filter(
    (problem) =>
      (kind === undefined || titleOf(problem) === kind) &&
      [
        titleOf(problem),
        problem.severity,
        problem.summary,
        problem.fingerprint,
        ...describePlace(problem.place),
      ].some(matches),
  );
  return { ...filter, run, findings: pageOf(problems, { page, size }, (problem) => problem) };
}

export function readProblemPage(stored: StoredRun, fingerprint: string): ProblemPage {
  const bill = readBill(stored);
  const problem = withMoney(talliesOf(stored), bill).find((each) => each.fingerprint === fingerprint);
  if (!problem) throw new UserError(`The run has no open finding ${fingerprint}.`);
  const { run, queries } = readQueryList(
    stored,
    { finding: fingerprint, sort: 'cost', search: '', page: 1 },
    QUERIES_OF_PROBLEM,
  );
  return { run, problem, monthly: bill.monthly, queries };
}

/**
 * The same mistake in many places is one thing to learn and to fix, so its savings are added up before it is ranked.
 * @param problems Largest first.
 */
export function kindsOf(problems: readonly Problem[], price: Rate | null, limit: number): ProblemKind[] {
  return [...groupBy(problems, titleOf).values()]
    .map((places) => {
      const [largest, waste] = [places[0], wasteOfRun(places)];
      const upperBound = places.some(({ cost }) => cost?.upperBound);
      const kind = {
        rule: largest.rule,
        cause: largest.cause,
        severity:
          SEVERITIES.findLast((severity) => places.some((place) => place.severity === severity)) ??
          largest.severity,
        ...waste,
        wastedMoney: price && amountOf(waste.wastedCoreMs, price),
        upperBound,
        problems: shortList(places, limit),
      };
      const cost = largest.cost && { coreMs: waste.wastedCoreMs, wallMs: waste.wastedWallMs, upperBound };
      return { kind, asOne: { ...largest, cost } };
    })
    .sort((a, b) => largestFirst(a.asOne, b.asOne))
    .map(({ kind }) => kind);
}
