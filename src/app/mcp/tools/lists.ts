import { z } from 'zod';
import { SEVERITIES } from '../../../model/findings/finding.js';
import { OVERVIEW_SORTS } from '../../../views/overview/choices.js';
import { readOverview } from '../../../views/overview/overview.js';
import { JOBS_PER_PAGE } from '../../../views/paging.js';
import { readRunLine } from '../../../views/runs/line.js';
import { readRunList } from '../../../views/runs/list.js';
import { locateRun } from '../../../views/runs/locate.js';
import type { RunLine } from '../../../views/schemas/run.js';
import { mapFrom, MORE_THAN_A_PAGE } from '../paging.js';
import { tool } from '../tool.js';
import { JOB, PERIOD, periodOf, RULE } from './filters.js';

const MOST_HEADLINES = 3;
const OF_THE_PAGE_ALONE = Object.fromEntries(
  ['page', 'list', 'failingJobs', 'owners', 'rules', 'failures'].map((field) => [field, undefined]),
);

export const listJobs = tool({
  name: 'list_jobs',
  title: 'List jobs',
  description:
    'Lists the Spark jobs in the history, those that waste most first (in money where prices are set, else in core time), each with what it held, wasted and saved, its failed runs, its costliest problem and its latest run. Start here to find what is worth fixing.',
  input: {
    search: z.string().max(200).default('').describe("Part of a job's name, in upper or lower case"),
    days: z
      .int()
      .min(1)
      .max(36_500)
      .optional()
      .describe(
        'Count only this many days, up to the newest run. Ignored with `since` or `until`. By default, all runs count',
      ),
    ...PERIOD,
    owner: z
      .string()
      .max(1000)
      .optional()
      .describe("Only this owner's runs. Empty for the runs without an owner"),
    rule: RULE.optional().describe(
      "Only runs with a finding of this rule, and only this rule's waste and savings",
    ),
    sort: z.enum(OVERVIEW_SORTS).optional().describe('What to rank by, if not `wasted`'),
  },
  read({ days, since, until, offset, ...choices }, history) {
    const filter = {
      ...choices,
      ...periodOf({ since, until }),
      days: days ?? ('all' as const),
      page: 1 + Math.floor(offset / JOBS_PER_PAGE),
    };
    const { jobs, ...totals } = readOverview(history(), filter, Date.now());
    return {
      head: { ...totals, ...OF_THE_PAGE_ALONE },
      total: jobs.count,
      items: mapFrom(jobs.shown, offset % JOBS_PER_PAGE, (job) => ({ ...job, latest: briefly(job.latest) })),
    };
  },
});

export const listRuns = tool({
  name: 'list_runs',
  title: 'List runs',
  description: `Lists runs, newest first, each with its outcome, its waste and its ${MOST_HEADLINES} largest problems. A run must match every filter that is given.`,
  input: {
    job: JOB,
    rule: RULE.optional().describe('Only runs with a finding of this rule'),
    severity: z.enum(SEVERITIES).optional().describe('Only runs with a finding this severe or worse'),
    ...PERIOD,
  },
  read({ offset, since, until, ...filter }, history) {
    const store = history();
    const runs = readRunList(store, offset + MORE_THAN_A_PAGE, {
      ...filter,
      ...periodOf({ since, until }),
    });
    return { items: mapFrom(runs, offset, ({ runId }) => briefly(readRunLine(locateRun(store, runId)))) };
  },
});

const briefly = ({ findings, ...run }: RunLine): object => ({
  ...run,
  problems: findings.length,
  largestProblems: findings.slice(0, MOST_HEADLINES),
});
