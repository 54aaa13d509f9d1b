import { z } from 'zod';
import { COUNT, PAGE, shortListOf, TIME, type TypeOf } from './common.js';
import { HEADLINE } from './finding.js';
import { RUN_HEADING } from './run-heading.js';
import { RUN_LINE } from './run.js';

const { job, owner, runId } = RUN_HEADING.shape;

const JOB_PROBLEM = HEADLINE.extend({
  runs: COUNT.describe('How many runs on this page had the problem'),
  latestRunId: runId.describe('The latest of those runs'),
  latestStartedAt: TIME.nullable().describe('When that run started'),
}).meta({
  id: 'JobProblem',
  description: 'A problem across runs, with the severity in its latest run and the waste in all.',
});
export type JobProblem = TypeOf<typeof JOB_PROBLEM>;

export const JOB_PAGE = z
  .strictObject({
    job,
    owner,
    page: PAGE,
    runs: shortListOf(RUN_LINE).describe('Newest first'),
    problems: shortListOf(JOB_PROBLEM).describe('The problems of the runs on this page, costliest first'),
  })
  .meta({ id: 'JobPage', description: 'The answer to `/api/job`.' });
export type JobPage = TypeOf<typeof JOB_PAGE>;
