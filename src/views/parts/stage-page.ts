/** One stage: what it ran, and how its work was spread over tasks and executors. */
import { readFacts } from '../../history/facts/query.js';
import { openFindingsAbout } from '../../history/runs/findings.js';
import type { StoredRun } from '../../history/scope.js';
import { tallyFindings } from '../../model/findings/cost.js';
import { readFailedAttempts } from '../failures/attempts.js';
import { readExecutorList } from '../lists/executors.js';
import { readAttempts, stageLineOf } from '../lists/stage-line.js';
import { shortList } from '../paging.js';
import { readTaskSizes } from '../query-page/task-sizes.js';
import { readCostliestOperators } from '../runs/operators.js';
import { withMoney } from '../runs/priced.js';
import { originOfRun } from '../runs/queries.js';
import type { StagePage } from '../schemas/pages/run-parts.js';
import { readLongestTasks, readSpreads } from './stage-tasks.js';

const MAX_EXECUTORS = 10;
const MAX_OPERATORS = 8;

export function readStagePage(stored: StoredRun, id: number): StagePage {
  const attempts = readAttempts(stored, id, originOfRun(stored));
  const { scope, fileBytes } = attempts[0];
  const scopes = scope === null ? [] : [scope];
  const filter = { stage: id, sort: 'taskTime', search: '', page: 1 } as const;
  const { run, executors, prunedTasks } = readExecutorList(stored, filter, MAX_EXECUTORS);
  const findings = scopes.flatMap((each) => openFindingsAbout(stored, each));
  const facts = scopes.flatMap((each) => readFacts(stored, each).stages).filter((stage) => stage.id === id);
  const operators = scopes.flatMap((each) => readCostliestOperators(stored, each, Infinity));
  const hasInputBytes = fileBytes === null;
  return {
    run,
    stage: stageLineOf(stored, id, attempts),
    attempts: attempts.map(({ attempt, status, plannedTasks, error, startMs, ms }) => ({
      attempt,
      status,
      plannedTasks,
      error,
      startMs,
      ms,
    })),
    failedAttempts: readFailedAttempts(stored, { stage: id }),
    findings: withMoney(tallyFindings(findings.filter(({ stage }) => stage === id)), run),
    operators: shortList(
      operators.filter(({ stage }) => stage === id),
      MAX_OPERATORS,
    ),
    spreads: readSpreads(stored, id, hasInputBytes),
    taskSizes: readTaskSizes(stored, facts, new Set())[0] ?? null,
    longestTasks: readLongestTasks(stored, id, hasInputBytes),
    executors,
    prunedTasks,
  };
}
