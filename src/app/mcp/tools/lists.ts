import { z } from 'zod';
import { SEVERITIES } from '../../../model/findings/finding.js';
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

export const listJobs = tool({
  name: 'list_jobs',
  title: 'List jobs',
  description:
    'Lists the Spark jobs in the history, those that waste the most core time first, each with its costliest problem and its latest run. Start here to find what is worth fixing.',
  input: {
    search: z.string().max(200).default('').describe("Part of a job's name, in upper or lower case"),
    days: z
      .int()
      .min(1)
      .max(36_500)
      .optional()
      .describe('Count only this many days, up to the newest run. By default, all runs count'),
  },
  read({ search, days, offset }, history) {
    const filter = { search, days: days ?? ('all' as const), page: 1 + Math.floor(offset / JOBS_PER_PAGE) };
    const { jobs, ...totals } = readOverview(history(), filter, Date.now());
    return {
      head: { ...totals, page: undefined },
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
