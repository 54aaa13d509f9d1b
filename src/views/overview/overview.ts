/** What the front page shows: what a period's runs held, wasted and saved, by job, owner or rule, and which failed. */
import type { Store } from '../../history/store.js';
import { isoTime } from '../iso-time.js';
import type { Overview } from '../schemas/overview.js';
import { DEFAULT_CHOICES, type OverviewFilter } from './choices.js';
import { listFailures, readFailedRun, readFailingJobs } from './failed-runs.js';
import { readJobLine } from './job-lines.js';
import { pageOf } from './ranking.js';
import { readRuleLines } from './rule-lines.js';
import { select } from './selection.js';
import { countJobs, readOwnerLines, readSavedByPrunedJobs, readTotal, readTotalsByJob } from './totals.js';

export function readOverview(store: Store, filter: OverviewFilter, now: number): Overview {
  const { list = DEFAULT_CHOICES.list, sort = DEFAULT_CHOICES.sort, page } = filter;
  const selection = select(store, filter, now);
  const { since, until, ...filters } = selection.parameters;
  const { total, shown } =
    list === 'jobs' ? readTotalsByJob(selection, sort, page) : { total: readTotal(selection), shown: [] };
  const failures = listFailures(selection);
  return {
    days: selection.days,
    since: isoTime(since),
    until: isoTime(until),
    ...filters,
    ...{ list, sort, page },
    ...total,
    savedByPrunedJobsCoreMs: readSavedByPrunedJobs(selection),
    failingJobs: readFailingJobs(selection, failures),
    jobs: { count: countJobs(selection), shown: shown.map((job) => readJobLine(selection, job)) },
    owners: list === 'owners' ? pageOf(readOwnerLines(selection, sort), page) : null,
    rules: list === 'rules' ? pageOf(readRuleLines(selection, sort), page) : null,
    failures:
      list === 'failures'
        ? {
            count: failures.length,
            shown: pageOf(failures, page).shown.map((each) => readFailedRun(selection, each)),
          }
        : null,
  };
}
