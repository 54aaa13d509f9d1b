import { z } from 'zod';
import { COUNT, PAGE, shortListOf, TIME, WASTE, type TypeOf } from './common.js';
import { HEADLINE } from './finding.js';
import { AMOUNT, CURRENCY, MONTHLY } from './money.js';
import { RUN_HEADING } from './run-heading.js';
import { RUN_LINE } from './run.js';

const { job } = RUN_HEADING.shape;

const PERIOD_TOTALS = {
  runs: COUNT.describe('The runs that ended in the period or are still running'),
  runsWithFindings: COUNT.describe('How many of those runs have findings'),
  ...WASTE.shape,
  wastedMoney: AMOUNT.nullable().describe('The waste of the runs that have a price. Null if none has'),
  pricedRuns: COUNT.describe('How many of the runs have a price'),
};

const JOB_LINE = z
  .strictObject({
    job,
    ...PERIOD_TOTALS,
    monthly: MONTHLY.nullable().describe("From the job's latest run that has ended"),
    costliest: HEADLINE.nullable().describe('The costliest problem of the period, from its latest run'),
    latest: RUN_LINE.describe("The job's latest run"),
  })
  .meta({ id: 'JobLine', description: 'A job as the overview lists it.' });
export type JobLine = TypeOf<typeof JOB_LINE>;

const OVERVIEW_FILTER = z.strictObject({
  days: z.union([z.int().positive(), z.literal('all')]).describe('The length of the period'),
  search: z.string().describe("Part of a job's name, in upper or lower case"),
  page: PAGE,
});
export type OverviewFilter = TypeOf<typeof OVERVIEW_FILTER>;

export const OVERVIEW = OVERVIEW_FILTER.extend({
  since: TIME.nullable().describe('The start of the period. Null for `all`'),
  currency: CURRENCY.nullable().describe('Of all amounts. Null if the history has no prices'),
  ...PERIOD_TOTALS,
  jobs: shortListOf(JOB_LINE).describe('Most wasted core time first'),
}).meta({ id: 'Overview', description: 'The answer to `/api/jobs`.' });
export type Overview = TypeOf<typeof OVERVIEW>;
