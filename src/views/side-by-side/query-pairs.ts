/** One page of two runs' queries. They are searched and ranked by what is stored, and only then compared in full. */
import { UserError } from '../../base/user-error.js';
import { nameOfScope, scopeOfName, type StoredRun } from '../../history/scope.js';
import { mostChangedFirst, type Pair } from '../../model/comparison.js';
import { mapPair } from '../../model/identity/pair-up.js';
import type { QueryChoice, SideBySide } from '../schemas/pages/side-by-side.js';
import type { PairedRuns } from './pairs.js';
import type { RunQuery } from './run-queries.js';

export const PAIRS_PER_PAGE = 10;
const PAIRS_WITH_PLANS = 3;

export function readQueryPairs(
  first: StoredRun,
  second: StoredRun,
  paired: PairedRuns,
  choice: QueryChoice,
): SideBySide['queries'] {
  const { page, search } = choice;
  const chosen = chosenPair(paired, choice);
  const pairs = chosen ? [chosen] : matching(paired.pairs, search).toSorted(mostChangedFirst);
  const onPage = pairs.slice((page - 1) * PAIRS_PER_PAGE, page * PAIRS_PER_PAGE);
  if (page > 1 && onPage.length === 0)
    throw new UserError(`The runs have too few queries for a page ${page}.`);
  const withPlans = onPage.filter(({ before, after }) => before && after).slice(0, PAIRS_WITH_PLANS);
  return {
    count: pairs.length,
    shown: onPage.map((pair) => ({
      ...paired.compare(pair),
      ids: mapPair(pair, ({ scope }) => nameOfScope(scope)),
      plans: withPlans.includes(pair)
        ? { before: readPlan(first, pair.before), after: readPlan(second, pair.after) }
        : null,
    })),
  };
}

/** One id leads to that query and its partner. Two ids pair any two queries, such as one and its rewrite. */
function chosenPair(
  paired: PairedRuns,
  { beforeQuery, afterQuery }: QueryChoice,
): Pair<RunQuery> | undefined {
  const find = (run: 'before' | 'after', id: string | undefined): Pair<RunQuery> | undefined => {
    if (id === undefined) return undefined;
    const scope = scopeOfName(id);
    const pair = paired.pairs.find((each) => scope !== undefined && each[run]?.scope === scope);
    if (pair) return pair;
    throw new UserError(
      `The ${run === 'before' ? 'first' : 'second'} run has no query ${id} that ran a Spark job.`,
    );
  };
  const [first, second] = [find('before', beforeQuery), find('after', afterQuery)];
  return first && second ? { before: first.before, after: second.after } : (first ?? second);
}

function matching(pairs: readonly Pair<RunQuery>[], search: string): readonly Pair<RunQuery>[] {
  if (search === '') return pairs;
  const wanted = search.toLowerCase();
  const scope = scopeOfName(wanted);
  const matches = (query: RunQuery | null): boolean =>
    query !== null &&
    (query.scope === scope ||
      [query.description, query.tables].some((text) => text.toLowerCase().includes(wanted)));
  return pairs.filter(({ before, after }) => matches(after) || matches(before));
}

function readPlan({ store, run }: StoredRun, query: RunQuery | null): string | null {
  const sql =
    'SELECT coalesce(final_plan, initial_plan) AS plan FROM sw_queries WHERE run = ? AND query_id = ?';
  return store.get<{ plan: string | null }>(sql, run, query?.scope)?.plan ?? null;
}
