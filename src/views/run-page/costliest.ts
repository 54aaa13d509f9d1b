/** The few queries, stages and operators of a run that cost most. */
import { readLargest } from '../../history/ledger/largest.js';
import type { StoredRun } from '../../history/scope.js';
import { readQueryLine, sortQueries } from '../lists/queries.js';
import { stageLineReader } from '../lists/stage-line.js';
import { sortStages } from '../lists/stages.js';
import { readCostliestOperatorsOfRun } from '../runs/operators.js';
import type { ListedQuery } from '../runs/queries.js';
import type { RunPage } from '../schemas/pages/run-page.js';

const MOST_SHOWN = 5;

/** The ledger knows its costliest. Only a run without one has to be sorted. */
export function readCostliest(
  stored: StoredRun,
  queries: readonly ListedQuery[],
  stageCount: number,
): Pick<RunPage, 'costliestQueries' | 'costliestStages' | 'costliestOperators'> {
  const { scopes, stages } = readLargest(stored);
  const ofQueries =
    scopes.length > 0
      ? scopes.flatMap((scope) => queries.find((query) => query.scope === scope) ?? [])
      : sortQueries(stored, queries, 'duration').slice(0, MOST_SHOWN);
  const ofStages = stages.length > 0 ? stages : sortStages(stored, 'taskTime').slice(0, MOST_SHOWN);
  return {
    costliestQueries: {
      count: queries.length,
      shown: ofQueries.map((query) => readQueryLine(stored, query)),
    },
    costliestStages: { count: stageCount, shown: ofStages.map(stageLineReader(stored)) },
    costliestOperators: readCostliestOperatorsOfRun(stored, MOST_SHOWN),
  };
}
