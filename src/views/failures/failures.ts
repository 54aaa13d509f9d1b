/** What ended a run, and what else failed in it. It depends on no rule being switched on. */
import { diedExecutorsOf } from '../../analyzers/rules/tasks/losses.js';
import { groupBy } from '../../base/statistics.js';
import { readApplicationFacts } from '../../history/facts/application.js';
import { readRunOutcome } from '../../history/runs/run-info.js';
import { nameOfScope, type StoredRun } from '../../history/scope.js';
import type { ApplicationFacts } from '../../model/facts/application-facts.js';
import type { RunOutcome } from '../../model/facts/status.js';
import { deathOf } from '../../spark/events/failures.js';
import { shortList } from '../paging.js';
import { readRunContext } from '../runs/context.js';
import type { Failures, FailuresPage } from '../schemas/failures.js';
import { readAttemptRows, stagesWithFailedTasks } from './attempt-rows.js';
import { groupAttempts } from './attempts.js';
import { readEndings } from './endings.js';
import { quote, TITLES } from './errors.js';
import { groupQueries, listFailedScopes } from './queries.js';

/** How many failed queries, and stages with failed tasks, each extent reads. Naming an error takes its whole text. */
const READ_AT_ONCE = { summary: 100, page: 500, all: Number.MAX_SAFE_INTEGER };

/** @param outcome For a caller that has read it. Working it out takes a pass over all failed queries. */
export function readFailures(
  stored: StoredRun,
  extent: 'summary' | 'all',
  outcome = readRunOutcome(stored),
): Failures {
  return readPart(stored, outcome, READ_AT_ONCE[extent], 1).failures;
}

/** The first page has the latest failures. Every page says what ended the run. */
export function readFailuresPage(stored: StoredRun, page: number): FailuresPage {
  const run = readRunContext(stored);
  return { run, page, ...readPart(stored, run.outcome, READ_AT_ONCE.page, page) };
}

function readPart(
  stored: StoredRun,
  outcome: RunOutcome,
  size: number,
  page: number,
): Pick<FailuresPage, 'failures' | 'pages'> {
  const partOf = <Item>(items: readonly Item[]): Item[] => items.slice((page - 1) * size, page * size);
  // Not a copy, which would read every list of the facts.
  const application = Object.assign(readApplicationFacts(stored), { outcome: () => outcome });
  const endings = readEndings(stored, application);
  const told = new Set(endings.map(({ query }) => query));
  const scopes = listFailedScopes(stored).filter(({ scope }) => !told.has(nameOfScope(scope)));
  const stages = stagesWithFailedTasks(stored);
  const rows = partOf(stages).flatMap((stage) => readAttemptRows(stored, stage));
  return {
    pages: Math.max(1, Math.ceil(Math.max(scopes.length, stages.length) / size)),
    failures: {
      outcome,
      endings,
      queries: { count: scopes.length, groups: groupQueries(stored, partOf(scopes), outcome) },
      attempts: groupAttempts(rows, stages.length - partOf(stages).length),
      ...removedExecutorsOf(application, size),
    },
  };
}

function removedExecutorsOf(
  application: ApplicationFacts,
  limit: number,
): Pick<Failures, 'lostExecutors' | 'releasedExecutors'> {
  const died = diedExecutorsOf(application);
  const removed = application.executors?.filter(({ removedAt }) => removedAt !== undefined) ?? [];
  return {
    lostExecutors: [...groupBy(died, ({ removedReason = '' }) => deathOf(removedReason))]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([death, executors]) => ({
        title: TITLES[death],
        error: quote(executors.at(-1)?.removedReason),
        executors: shortList(
          executors.map(({ id, host = null }) => ({ id, host })),
          limit,
        ),
      })),
    releasedExecutors: removed.length - died.length,
  };
}
