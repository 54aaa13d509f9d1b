/** What ended a run, and where. `job-failure` decides what it was, so that a page and a finding never disagree. */
import { endingsOf, type Ending as Diagnosed } from '../../analyzers/rules/failure/ending.js';
import { jobFailure } from '../../analyzers/rules/failure/job-failure.js';
import { diedExecutorsOf } from '../../analyzers/rules/tasks/losses.js';
import { openFindingsOfScope } from '../../history/runs/findings.js';
import { APPLICATION_SCOPE, nameOfScope, scopeOfPlainJob, type StoredRun } from '../../history/scope.js';
import type { ApplicationFacts } from '../../model/facts/application-facts.js';
import type { QueryFacts } from '../../model/facts/query-facts.js';
import type { Finding } from '../../model/findings/finding.js';
import { lastAttemptOf } from '../../spark/events/failed-tasks.js';
import { rootErrorOf } from '../../spark/events/root-error.js';
import { shortList } from '../paging.js';
import type { Ending, ExecutorName } from '../schemas/failures.js';
import { quote } from './errors.js';

const EXECUTORS_SHOWN = 5;

export function readEndings(stored: StoredRun, application: ApplicationFacts): Ending[] {
  return endingsOf(application).map((ending) => {
    const { kind, diagnosis, query, error } = ending;
    const scope = query && scopeOf(query);
    const finding = findingOf(stored, ending, scope);
    const reported = query?.error ?? query?.jobs.find((job) => job.error)?.error ?? null;
    const { summary, stage, place } = finding ?? diagnosis;
    return {
      kind,
      summary,
      error: quote(error),
      reported: reported === error ? null : reported,
      query: scope === undefined ? null : nameOfScope(scope),
      description: place.description ?? null,
      stage,
      stoppedStage: stage === null && scope !== undefined ? stoppedStageOf(stored, scope) : null,
      executors: shortList(executorsOf(application, ending), EXECUTORS_SHOWN),
      callSite: place.callSite ?? diagnosis.place.callSite,
      finding: finding?.fingerprint ?? null,
    };
  });
}

const scopeOf = ({ id, jobs }: QueryFacts): number => id ?? scopeOfPlainJob(jobs[0]?.id ?? 0);

/**
 * Where a giant row or a broadcast failed the query, another rule has the finding. A finding's words can differ from
 * today's diagnosis, since it was made before the task rows were pruned, or by an older release.
 */
function findingOf(
  stored: StoredRun,
  { diagnosis }: Diagnosed,
  scope: number | undefined,
): Finding | undefined {
  const candidates = [scope ?? [], APPLICATION_SCOPE]
    .flat()
    .flatMap((each) => openFindingsOfScope(stored, each))
    .filter(
      ({ fatal, rule, query }) => (fatal ?? rule === jobFailure.name) && query === (diagnosis.query ?? null),
    );
  // Streams that die between micro-batches have no query to tell their findings apart.
  const same = candidates.find(({ fatal, summary }) => fatal && summary === diagnosis.summary);
  return same ?? candidates.find(({ fatal }) => fatal) ?? candidates[0];
}

function stoppedStageOf({ store, run }: StoredRun, scope: number): number | null {
  // With max(), SQLite takes the status from the stage's last attempt.
  const sql = `SELECT max(stage_id) AS id FROM (
    SELECT stage_id, status, max(attempt) FROM sw_stages INDEXED BY sw_stages_by_scope
    WHERE run = ? AND scope = ? GROUP BY stage_id) WHERE status != 'succeeded'`;
  return store.get<{ id: number | null }>(sql, run, scope)?.id ?? null;
}

/** Spark's own text outlasts the task rows, so it is tried first. */
function executorsOf(application: ApplicationFacts, { query, error, diagnosis }: Diagnosed): ExecutorName[] {
  if (!error) return [];
  const named = lastAttemptOf(error);
  if (named) return [named];
  const died = diedExecutorsOf(application).filter(
    ({ removedAt = 0, removedReason }) => removedReason === error && removedAt >= (query?.startedAt ?? 0),
  );
  if (died.length > 0) return died.map(({ id, host = null }) => ({ id, host }));
  const id = query && executorThatRaised(query, error, diagnosis.stage);
  return id ? [{ id, host: application.executors?.find((each) => each.id === id)?.host ?? null }] : [];
}

/** A query's error repeats its task's, at times without the class. */
function executorThatRaised(
  query: QueryFacts,
  error: string,
  stage: number | null,
): string | null | undefined {
  const { message, condition } = rootErrorOf(error);
  const isSame = (text: string): boolean =>
    text === error ||
    text.includes(message) ||
    (condition !== undefined && rootErrorOf(text).condition === condition);
  return query.taskErrors().findLast((task) => task.stageId === stage && isSame(task.error))?.executorId;
}
