/** What the front page shows: what a period's runs held, wasted and saved, by job, owner or rule, and which failed. */
import type { Store } from '../../history/store.js';
import { isoTime } from '../iso-time.js';
import { pageOf } from '../lists/listing.js';
import { JOBS_PER_PAGE } from '../paging.js';
import type { Overview } from '../schemas/pages/overview.js';
import { DEFAULT_CHOICES, type OverviewFilter } from './choices.js';
import { listFailures, readFailedRun, readFailingJobs } from './failed-runs.js';
import { readJobLine } from './job-lines.js';
import { readRuleLines } from './rule-lines.js';
import { select } from './selection.js';
import {
  countJobs,
  readOwnerLines,
  readSavedByPrunedJobs,
  readTotal,
  readTotalsByJob,
  totalOfOwners,
} from './totals.js';

export function readOverview(store: Store, filter: OverviewFilter, now: number): Overview {
  const { list = DEFAULT_CHOICES.list, sort = DEFAULT_CHOICES.sort, page } = filter;
  const selection = select(store, filter, now);
  const { since, until, ...filters } = selection.parameters;
  const byJob = list === 'jobs' ? readTotalsByJob(selection, sort, page) : undefined;
  const byOwner = list === 'owners' ? readOwnerLines(selection, sort) : undefined;
  const total = byJob?.total ?? (byOwner ? totalOfOwners(byOwner) : readTotal(selection));
  const failures = listFailures(selection);
  const shownPage = { page, size: JOBS_PER_PAGE };
  return {
    days: selection.days,
    since: isoTime(since),
    until: isoTime(until),
    ...filters,
    ...{ list, sort, page },
    ...total,
    savedByPrunedJobsCoreMs: readSavedByPrunedJobs(selection),
    failingJobs: readFailingJobs(selection, failures),
    jobs: {
      count: countJobs(selection),
      shown: byJob?.shown.map((job) => readJobLine(selection, job)) ?? [],
    },
    owners: byOwner ? pageOf(byOwner, shownPage, (line) => line) : null,
    rules: list === 'rules' ? pageOf(readRuleLines(selection, sort), shownPage, (line) => line) : null,
    failures:
      list === 'failures' ? pageOf(failures, shownPage, (each) => readFailedRun(selection, each)) : null,
  };
}
