/** What the front page shows: what a period's runs held, wasted and saved, by job, owner or rule, and which failed. */
import { groupBy } from '../../base/statistics.js';
import type { Store } from '../../history/store.js';
import { isoTime } from '../iso-time.js';
import type { Overview, OwnerLine } from '../schemas/overview.js';
import { DEFAULT_CHOICES, type OverviewFilter } from './choices.js';
import { listFailures, readFailedRun, readFailingJobs } from './failed-runs.js';
import { isListed, readJobLine, totalsByJob } from './job-lines.js';
import { pageOf, ranked } from './ranking.js';
import { readRuleLines } from './rule-lines.js';
import { select } from './selection.js';
import { readParts, totalOf, type Part } from './totals.js';

export function readOverview(store: Store, filter: OverviewFilter, now: number): Overview {
  const { list = DEFAULT_CHOICES.list, sort = DEFAULT_CHOICES.sort, page } = filter;
  const selection = select(store, filter, now);
  const { since, until, ...filters } = selection.parameters;
  const parts = readParts(selection);
  const unlisted = new Set(parts.filter((part) => !isListed(store, part)));
  const jobs = totalsByJob(parts.filter((part) => !unlisted.has(part)));
  const failures = listFailures(selection);
  const shownJobs =
    list === 'jobs'
      ? pageOf(
          ranked(jobs, sort, ({ job }) => job),
          page,
        ).shown
      : [];
  return {
    days: selection.days,
    since: isoTime(since),
    until: isoTime(until),
    ...filters,
    ...{ list, sort, page },
    ...totalOf(parts),
    savedByPrunedJobsCoreMs: totalOf([...unlisted]).savedCoreMs,
    failingJobs: readFailingJobs(selection, failures),
    jobs: { count: jobs.length, shown: shownJobs.map((job) => readJobLine(selection, job)) },
    owners:
      list === 'owners'
        ? pageOf(
            ranked(ownerLines(parts, unlisted), sort, ({ owner }) => owner ?? ''),
            page,
          )
        : null,
    rules:
      list === 'rules'
        ? pageOf(
            ranked(readRuleLines(selection), sort, ({ rule }) => rule),
            page,
          )
        : null,
    failures:
      list === 'failures'
        ? {
            count: failures.length,
            shown: pageOf(failures, page).shown.map((each) => readFailedRun(selection, each)),
          }
        : null,
  };
}

function ownerLines(parts: readonly Part[], unlisted: ReadonlySet<Part>): OwnerLine[] {
  return Array.from(
    groupBy(parts, ({ owner }) => owner),
    ([owner, own]) => ({
      owner,
      jobs: new Set(own.filter((part) => !unlisted.has(part)).map(({ job }) => job)).size,
      ...totalOf(own),
    }),
  );
}
