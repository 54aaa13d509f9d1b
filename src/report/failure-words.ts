/** What the terminal and the pages both say about a run's failures. */
import { formatCount, plural } from '../base/format.js';
import { sum } from '../base/statistics.js';
import type { FailedAttempts, Failures, QueryGroup } from '../views/schemas/failures.js';

export const FATE_TITLES: Readonly<Record<QueryGroup['fate'], string>> = {
  last: 'Queries that failed last',
  survived: 'Failed queries that the run survived',
  cancelled: 'Cancelled queries',
};

export const queriesIn = (groups: readonly QueryGroup[]): number =>
  sum(groups.map(({ queries }) => queries.length));

export const lostExecutorsIn = ({ lostExecutors }: Failures): number =>
  sum(lostExecutors.map(({ executors }) => executors.count));

/** Cancellations and released executors are part of a healthy run. */
export function hasFailures({ endings, queries, attempts, lostExecutors }: Failures): boolean {
  const failed =
    queries.groups.some(({ fate }) => fate !== 'cancelled') || queries.count > queriesIn(queries.groups);
  return failed || endings.length + attempts.count + lostExecutors.length > 0;
}

export const notesOnReasons = (omitted: number): string[] =>
  omitted > 0 ? [`${plural(omitted, 'more reason is', 'more reasons are')} left out.`] : [];

/** @param shown How many of the groups are drawn. */
export function notesOnAttempts(
  { count, groups, killed, pruned, omittedStages }: FailedAttempts,
  shown: number,
): string[] {
  return [
    ...notesOnReasons(groups.count - shown),
    count > 0 &&
      killed > 0 &&
      `Spark stopped ${plural(killed, 'other attempt')} in these stages, which did not fail.`,
    pruned > 0 && `Retention has removed the errors and executors of ${plural(pruned, 'failed attempt')}.`,
    omittedStages > 0 &&
      `Failed tasks of ${plural(omittedStages, 'other stage attempt')} are not counted here.`,
  ].filter((sentence) => sentence !== false);
}

export function notesOnQueries({ count, groups }: Failures['queries']): string[] {
  const read = queriesIn(groups);
  return read < count
    ? [
        `These groups cover ${formatCount(read)} of ${formatCount(count)} queries that failed or were cancelled.`,
      ]
    : [];
}

export const notesOnExecutors = ({ releasedExecutors }: Failures): string[] =>
  releasedExecutors > 0
    ? [`Spark released ${plural(releasedExecutors, 'other executor')}, which did not fail.`]
    : [];
