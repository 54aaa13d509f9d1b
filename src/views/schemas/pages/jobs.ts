import { z } from 'zod';
import { COUNT, PAGE, shortListOf, TIME, type TypeOf } from '../common.js';
import { HEADLINE } from '../finding.js';
import { LEDGER_FIELDS } from '../ledger.js';
import { RUN_HEADING } from '../run-heading.js';
import { RUN_LINE } from '../run.js';
import { SAVINGS } from '../savings.js';

const { job, owner, runId } = RUN_HEADING.shape;

const JOB_RUN = RUN_LINE.extend({
  ledger: LEDGER_FIELDS.ledger,
  previousRunId: runId.nullable().describe("The job's run before this one. Null for its first"),
}).meta({ id: 'JobRun', description: "A run as its job's page shows it." });
export type JobRun = TypeOf<typeof JOB_RUN>;

const JOB_PROBLEM = HEADLINE.extend({
  runs: COUNT.describe('How many runs on this page had the problem'),
  latestRunId: runId.describe('The latest of those runs'),
  latestStartedAt: TIME.nullable().describe('When that run started'),
}).meta({
  id: 'JobProblem',
  description: 'A problem across runs, with the severity in its latest run and the waste in all.',
});
export type JobProblem = TypeOf<typeof JOB_PROBLEM>;

const JOB_FIX = SAVINGS.shape.fixes.shape.shown.element
  .extend({ hasBothRuns: z.boolean().describe('Retention has removed neither run, so they can be compared') })
  .meta({ id: 'JobFix', description: "A fix as its job's page shows it." });
export type JobFix = TypeOf<typeof JOB_FIX>;

export const JOB_PAGE = z
  .strictObject({
    job,
    owner,
    page: PAGE,
    runs: shortListOf(JOB_RUN).describe('Newest first'),
    latest: RUN_HEADING.pick({ runId: true, startedAt: true }).describe('The newest run, whatever the page'),
    problems: shortListOf(JOB_PROBLEM).describe('The problems of the runs on this page, costliest first'),
    currency: SAVINGS.shape.currency,
    fixes: shortListOf(JOB_FIX).describe(
      'Each with what it saved in all runs. Those that landed or ended on this page come first',
    ),
  })
  .meta({ id: 'JobPage', description: 'The answer to `/api/job`.' });
export type JobPage = TypeOf<typeof JOB_PAGE>;
