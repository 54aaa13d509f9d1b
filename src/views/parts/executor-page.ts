import { UserError } from '../../base/user-error.js';
import type { StoredRun } from '../../history/scope.js';
import { readExecutorLines } from '../lists/executors.js';
import { pageOf, ranked } from '../lists/listing.js';
import { stageLineReader } from '../lists/stage-line.js';
import { countPrunedTasks, readTaskTotals } from '../lists/task-totals.js';
import { readRunContext } from '../runs/context.js';
import type { ExecutorPage } from '../schemas/run-parts.js';

const MAX_STAGES = 10;

export function readExecutorPage(stored: StoredRun, id: string): ExecutorPage {
  const executor = readExecutorLines(stored, readTaskTotals(stored, 'executor', { executor: id })).find(
    (each) => each.id === id,
  );
  if (!executor) throw new UserError(`The run has no executor ${id}.`);
  const stages = ranked([...readTaskTotals(stored, 'stage', { executor: id })], ([, tasks]) => tasks.ms);
  const readStage = stageLineReader(stored);
  return {
    run: readRunContext(stored),
    executor,
    stages: pageOf(stages, { page: 1, size: MAX_STAGES }, ([stage, tasks]) => ({
      stage: readStage(stage),
      tasks,
    })),
    prunedTasks: countPrunedTasks(stored),
  };
}
