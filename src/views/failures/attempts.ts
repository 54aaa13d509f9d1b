/** Groups failed task attempts by their reason. */
import { groupBy, sum } from '../../base/statistics.js';
import type { StoredRun } from '../../history/scope.js';
import { fetchSourceOf } from '../../spark/events/failed-tasks.js';
import { deathOf, endsJvm, isRelease } from '../../spark/events/failures.js';
import { shortList, type ShortList } from '../paging.js';
import type { AttemptGroup, ExecutorName, FailedAttempts } from '../schemas/failures.js';
import { readAttemptRows, stagesWithFailedTasks, type AttemptRow, type Part } from './attempt-rows.js';
import { nameOfError, quote, titleOfLoss, TITLES } from './errors.js';

const GROUPS_SHOWN = 50;
const PLACES_SHOWN = 20;
/** Each stage costs a look at its tasks and their errors. */
const STAGES_READ = 500;

/** An error can kill an executor, which loses its output, which fails the fetches of others. */
const REASONS: readonly AttemptGroup['reason'][] = ['error', 'executor-lost', 'resubmitted', 'fetch-failed'];

type Failed = AttemptRow & Pick<AttemptGroup, 'reason' | 'title' | 'callSite'>;

export function readFailedAttempts(stored: StoredRun, only: Part): FailedAttempts {
  const stages = stagesWithFailedTasks(stored, only);
  const rows = stages
    .slice(0, STAGES_READ)
    .flatMap((stage) => readAttemptRows(stored, stage))
    .filter(({ executor }) => !('executor' in only) || executor === only.executor);
  return groupAttempts(rows, Math.max(0, stages.length - STAGES_READ));
}

export function groupAttempts(rows: readonly AttemptRow[], omittedStages: number): FailedAttempts {
  const failed = rows.flatMap(asFailure);
  const groups = [
    ...groupBy(failed, ({ reason, title, callSite }) => `${reason} ${title} ${callSite}`).values(),
  ]
    .map((members) => ({ members, rank: rankOf(members[0]), count: countOf(members) }))
    .sort((a, b) => a.rank - b.rank || b.count - a.count);
  return {
    count: countOf(failed),
    groups: {
      count: groups.length,
      shown: groups.slice(0, GROUPS_SHOWN).map(({ members }) => groupOf(members)),
    },
    killed: countOf(rows) - countOf(failed),
    pruned: countOf(failed.filter(({ isPruned }) => isPruned)),
    omittedStages,
  };
}

/** A JVM that runs out of heap fails its other tasks with all sorts of errors. */
const rankOf = ({ reason, error }: Failed): number => (endsJvm(error ?? '') ? -1 : REASONS.indexOf(reason));

const countOf = (rows: readonly AttemptRow[]): number => sum(rows.map(({ attempts }) => attempts));

function asFailure(row: AttemptRow): Failed | [] {
  const { reason, error, isPruned } = row;
  switch (reason) {
    case 'error':
      return { ...row, reason, ...(error ? nameOfError(error) : { title: 'An error', callSite: null }) };
    case 'executor-lost': {
      if (isRelease(error ?? '')) return [];
      const title = isPruned
        ? 'Executor lost, with the task or its output'
        : titleOfLoss(deathOf(error ?? ''));
      return { ...row, reason, title, callSite: null };
    }
    case 'resubmitted':
      return { ...row, reason, title: 'Resubmitted: output lost with its executor', callSite: null };
    case 'fetch-failed':
      return { ...row, reason, title: TITLES[reason], callSite: null };
    case 'losing-copy':
    case 'not-needed':
      return [];
  }
}

function groupOf(rows: readonly [Failed, ...Failed[]]): AttemptGroup {
  const [{ reason, title, callSite }] = rows;
  const ranOn = ({ executor, host }: Failed): ExecutorName | undefined =>
    executor === null ? undefined : { id: executor, host };
  const idOf = ({ id }: ExecutorName): string => id;
  return {
    reason,
    title,
    callSite,
    attempts: countOf(rows),
    ms: sum(rows.map(({ ms }) => ms)),
    error: quote(rows.find(({ error }) => error)?.error),
    stages: commonest(rows, ({ stage }) => stage, String),
    executors: commonest(rows, ranOn, idOf),
    sources: commonest(
      reason === 'fetch-failed' ? rows : [],
      ({ error }) => fetchSourceOf(error ?? ''),
      idOf,
    ),
  };
}

/** The places of the rows, those with most attempts first. */
function commonest<Place>(
  rows: readonly Failed[],
  placeOf: (row: Failed) => Place | undefined,
  keyOf: (place: Place) => string,
): ShortList<Place> {
  const tallies = new Map<string, { place: Place; attempts: number }>();
  for (const row of rows) {
    const place = placeOf(row);
    if (place === undefined) continue;
    tallies.set(keyOf(place), { place, attempts: row.attempts + (tallies.get(keyOf(place))?.attempts ?? 0) });
  }
  const places = [...tallies.values()].sort((a, b) => b.attempts - a.attempts).map(({ place }) => place);
  return shortList(places, PLACES_SHOWN);
}
