/** Reads the task attempts that gave no result: from their rows, or from the task times that outlast those. */
import type { StoredRun } from '../../history/scope.js';
import { lossReasonOf, type LossReason } from '../../model/account/task-times.js';

interface StageAttemptKey {
  readonly stage: number;
  readonly attempt: number;
}

/** Attempts of one stage that ended alike on one executor. */
export interface AttemptRow {
  readonly stage: number;
  readonly reason: LossReason | 'resubmitted';
  readonly attempts: number;
  readonly ms: number;
  readonly error: string | null;
  readonly executor: string | null;
  readonly host: string | null;
  readonly isPruned: boolean;
}

const TASKS_OF_STAGE =
  'SELECT 1 FROM sw_tasks WHERE run = s.run AND stage_id = s.stage_id AND stage_attempt = s.attempt';

/**
 * The first part is the condition of the index sw_stages_with_failed_tasks. Without task times, only the task rows can
 * tell. `= 0` lets SQLite answer from the index, which `NOT NULL` does not.
 */
const HAS_FAILED_TASKS = `(task_times IS NULL OR instr(task_times, '"error"') OR instr(task_times, '"executor-lost"')
    OR instr(task_times, '"fetch-failed"'))
  AND ((task_times IS NULL) = 0 OR EXISTS (${TASKS_OF_STAGE}
    AND (resubmitted OR end_reason NOT IN ('TaskKilled', 'TaskCommitDenied'))))`;

/** `query` takes a scope, so it can be a job outside SQL too. */
export type Part = { readonly stage: number } | { readonly query: number } | { readonly executor: string };

/** The latest first. */
export function stagesWithFailedTasks({ store, run }: StoredRun, only?: Part): StageAttemptKey[] {
  return store.many<StageAttemptKey>(
    `SELECT stage_id AS stage, attempt FROM sw_stages s ${restrictionTo(only)} AND run = @run AND ${HAS_FAILED_TASKS}
     ORDER BY stage_id DESC, attempt DESC`,
    { run, ...only },
  );
}

function restrictionTo(only: Part | undefined): string {
  if (!only) return 'INDEXED BY sw_stages_with_failed_tasks WHERE true';
  if ('stage' in only) return 'WHERE stage_id = @stage';
  if ('query' in only) return 'INDEXED BY sw_stages_by_scope WHERE scope = @query';
  return `INDEXED BY sw_stages_with_failed_tasks
    WHERE EXISTS (${TASKS_OF_STAGE} AND executor_id = @executor AND (resubmitted OR end_reason NOT NULL))`;
}

export function readAttemptRows(stored: StoredRun, key: StageAttemptKey): AttemptRow[] {
  const isPruned = stored.store.get(
    'SELECT 1 FROM sw_task_detail WHERE run = ? AND stage_id = ? AND attempt = ? AND pruned_tasks NOT NULL',
    ...[stored.run, key.stage, key.attempt],
  );
  return isPruned ? fromTaskTimes(stored, key) : fromTasks(stored, key);
}

function fromTasks({ store, run }: StoredRun, { stage, attempt }: StageAttemptKey): AttemptRow[] {
  type Row = Omit<AttemptRow, 'stage' | 'reason' | 'isPruned'> & { endReason: string };
  return store
    .all<Row>(
      `SELECT iif(resubmitted, 'Resubmitted', end_reason) AS endReason, error, executor_id AS executor, host,
         count(*) AS attempts, sum(ms) AS ms
       FROM sw_tasks WHERE run = ? AND stage_id = ? AND stage_attempt = ? AND (end_reason NOT NULL OR resubmitted)
       GROUP BY 1, 2, 3 ORDER BY min(started_at + ms)`,
      ...[run, stage, attempt],
    )
    .map(({ endReason, ...row }) => ({
      ...row,
      stage,
      reason:
        endReason === 'Resubmitted'
          ? 'resubmitted'
          : lossReasonOf({ endReason, resubmitted: false, speculative: false }),
      isPruned: false,
    }));
}

function fromTaskTimes({ store, run }: StoredRun, { stage, attempt }: StageAttemptKey): AttemptRow[] {
  return store
    .all<Pick<AttemptRow, 'reason' | 'attempts' | 'ms'>>(
      `SELECT value ->> 'reason' AS reason, count(*) AS attempts, sum(value ->> 'ms') AS ms
       FROM sw_stages, json_each(task_times, '$.lost') WHERE run = ? AND stage_id = ? AND attempt = ? GROUP BY 1`,
      ...[run, stage, attempt],
    )
    .map((row) => ({ ...row, stage, error: null, executor: null, host: null, isPruned: true }));
}
