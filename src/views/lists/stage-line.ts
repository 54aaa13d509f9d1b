/** One stage, over all its attempts. It reads neither plans nor task rows. */
import { shorten } from '../../base/format.js';
import { maxBy, sum } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import { readStageCost } from '../../history/ledger/costs.js';
import { IS_OPEN } from '../../history/runs/findings.js';
import { APPLICATION_SCOPE, nameOfScope, type StoredRun } from '../../history/scope.js';
import {
  flowTotal,
  spilledBytes,
  type FlowName,
  type StageProfile,
} from '../../model/facts/stage-profile.js';
import { isAnonymous } from '../../spark/events/call-sites.js';
import { originOfRun } from '../runs/queries.js';
import type { StageLine } from '../schemas/pages/run-lists.js';
import type { StageAttempt } from '../schemas/pages/run-parts.js';

interface StoredAttempt extends StageAttempt {
  readonly scope: number | null;
  readonly job: number | null;
  readonly name: string | null;
  readonly work: string | null;
  readonly fileBytes: number | null;
  readonly profile: string | null;
}

const MAX_NAME_LENGTH = 200;

export function stageLineReader(stored: StoredRun): (id: number) => StageLine {
  const origin = originOfRun(stored);
  return (id) => stageLineOf(stored, id, readAttempts(stored, id, origin));
}

/** An attempt without an end lasts until its last task that ended. */
export function readAttempts(
  { store, run }: StoredRun,
  id: number,
  origin: number,
): [StoredAttempt, ...StoredAttempt[]] {
  const [first, ...later] = store.all<StoredAttempt>(
    `SELECT attempt, status, error, planned_tasks AS plannedTasks, scope, job_id AS job, name, work,
       file_bytes AS fileBytes, profile, max(0, start - @origin) AS startMs,
       max(0, coalesce(ended_at, (SELECT max(started_at + ms) FROM sw_tasks
         WHERE run = @run AND stage_id = @id AND stage_attempt = s.attempt), start) - start) AS ms
     FROM (SELECT *, coalesce(started_at, launched_at, ended_at, @origin) AS start FROM sw_stages WHERE run = @run AND stage_id = @id) s
       LEFT JOIN sw_stage_jobs USING (run, stage_id)
     ORDER BY attempt`,
    { run, id, origin },
  );
  if (!first) throw new UserError(`The run has no stage ${id}. A stage that Spark skipped has no page.`);
  return [first, ...later];
}

export function stageLineOf(
  stored: StoredRun,
  id: number,
  attempts: readonly [StoredAttempt, ...StoredAttempt[]],
): StageLine {
  const [first, last] = [attempts[0], attempts.at(-1) ?? attempts[0]];
  const { scope, job, name, startMs } = first;
  const { callSite, holding } = readStageCost(stored, { id, scope, job });
  const profiles = attempts.flatMap(({ profile }) =>
    profile === null ? [] : (JSON.parse(profile) as StageProfile),
  );
  // A retry repeats some partitions, so its time adds to the stage's, but its bytes do not.
  const main = maxBy(profiles.toReversed(), ({ tasks }) => tasks);
  const bytesOf = (flow: FlowName): number | null => (main && flowTotal([main], flow, 'bytes')) ?? null;
  return {
    id,
    query: scope === null ? null : nameOfScope(scope),
    label: first.work,
    callSite: callSite ?? (name && !isAnonymous(name) ? shorten(name, MAX_NAME_LENGTH) : null),
    status: last.status,
    attempts: attempts.length,
    startMs,
    ms: Math.max(0, last.startMs + last.ms - startMs),
    hasFindings: hasFindings(stored, id, scope),
    holding,
    tasks: first.plannedTasks,
    taskMs: main ? sum(profiles.map(({ coreMs }) => coreMs)) : null,
    inputBytes: first.fileBytes ?? bytesOf('input'),
    shuffleReadBytes: bytesOf('shuffleRead'),
    shuffleWriteBytes: bytesOf('shuffleWrite'),
    spillBytes: (main && spilledBytes([main])) ?? null,
  };
}

function hasFindings({ store, run }: StoredRun, id: number, scope: number | null): boolean {
  const sql = `SELECT 1 FROM sw_findings WHERE run = ? AND scope IN (?, ?) AND ${IS_OPEN} AND finding ->> 'stage' = ?`;
  return store.get(sql, run, scope, APPLICATION_SCOPE, id) !== undefined;
}
