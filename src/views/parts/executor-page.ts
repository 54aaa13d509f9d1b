import { UserError } from '../../base/user-error.js';
import type { StoredRun } from '../../history/scope.js';
import { readFailedAttempts } from '../failures/attempts.js';
import { readExecutorLines } from '../lists/executors.js';
import { pageOf } from '../lists/listing.js';
import { stageLineReader } from '../lists/stage-line.js';
import { countPrunedTasks, readTaskTotals } from '../lists/task-totals.js';
import { readRunContext } from '../runs/context.js';
import type { ExecutorPage } from '../schemas/pages/run-parts.js';

const MAX_STAGES = 10;

export function readExecutorPage(stored: StoredRun, id: string): ExecutorPage {
  const executor = readExecutorLines(stored, readTaskTotals(stored, { executor: id })).find(
    (each) => each.id === id,
  );
  if (!executor) throw new UserError(`The run has no executor ${id}.`);
  const stages = stored.store.column<number>(
    'SELECT stage_id FROM sw_tasks WHERE run = ? AND executor_id = ? GROUP BY stage_id ORDER BY sum(ms) DESC, stage_id',
    ...[stored.run, id],
  );
  const readStage = stageLineReader(stored);
  return {
    run: readRunContext(stored),
    executor,
    failedAttempts: readFailedAttempts(stored, { executor: id }),
    stages: pageOf(stages, { page: 1, size: MAX_STAGES }, (stage) => ({
      stage: readStage(stage),
      tasks: readTaskTotals(stored, { executor: id, stage }).get(id) ?? null,
    })),
    prunedTasks: countPrunedTasks(stored),
  };
}
