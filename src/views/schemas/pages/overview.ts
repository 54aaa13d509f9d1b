import { z } from 'zod';
import { OVERVIEW_LISTS, OVERVIEW_SORTS } from '../../overview/choices.js';
import { COUNT, MS, PAGE, shortListOf, TIME, WASTE, type TypeOf } from '../common.js';
import { FINDING, HEADLINE } from '../finding.js';
import { AMOUNT, CURRENCY, MONTHLY } from '../money.js';
import { RUN_HEADING } from '../run-heading.js';
import { RUN_LINE } from '../run.js';

const { job, owner } = RUN_HEADING.shape;

/** The amounts that can be split by rule. */
const WASTED_AND_SAVED = {
  ...WASTE.shape,
  wastedMoney: AMOUNT.nullable().describe('The waste of the runs that have a price. Null if none has'),
  savedCoreMs: MS.describe('What fixes saved in these runs, and in runs since pruned. A loss is negative'),
  savedMoney: AMOUNT.nullable().describe('The savings that have a price in `currency`. Null if none has'),
};

const PERIOD_TOTALS = z.strictObject({
  runs: COUNT.describe('The runs of the period that match the filters'),
  runsWithFindings: COUNT.describe('How many of those runs have findings'),
  failedRuns: COUNT.describe('How many of the runs have the outcome `failed`'),
  pricedRuns: COUNT.describe('How many of the runs have a price'),
  runsWithLedger: COUNT.describe('How many of the runs have a ledger. An earlier release stored none'),
  heldCoreMs: MS.nullable().describe('The core time that the runs with a ledger held. Null if none has one'),
  heldMoney: AMOUNT.nullable().describe('What those of them with a price cost. Null if none has one'),
  ...WASTED_AND_SAVED,
  wastedOfHeldCoreMs: MS.describe(
    'The part of `wastedCoreMs` in runs with a ledger. Compare it with `heldCoreMs`',
  ),
});
export type PeriodTotals = TypeOf<typeof PERIOD_TOTALS>;

const JOB_LINE = z
  .strictObject({
    job,
    owners: z.array(z.string()).describe("The job's owners in the period"),
    ...PERIOD_TOTALS.shape,
    monthly: MONTHLY.nullable().describe("From the job's latest run that has ended"),
    costliest: HEADLINE.nullable().describe('The costliest problem of the period, from its latest run'),
    latest: RUN_LINE.describe("The job's latest run"),
  })
  .meta({ id: 'JobLine', description: 'A job as the overview lists it.' });
export type JobLine = TypeOf<typeof JOB_LINE>;

const OWNER_LINE = z
  .strictObject({
    owner: owner.describe('Null for the runs that have no owner'),
    jobs: COUNT.describe('How many jobs the overview lists with this `owner` as its filter'),
    ...PERIOD_TOTALS.shape,
  })
  .meta({ id: 'OwnerLine', description: 'An owner as the overview lists it.' });
export type OwnerLine = TypeOf<typeof OWNER_LINE>;

const RULE_LINE = z
  .strictObject({
    rule: z.string().describe("The rule's name"),
    description: z.string().nullable().describe('What it finds. Null for a rule that this release lacks'),
    jobs: COUNT.describe('How many jobs had a finding of it'),
    runs: COUNT.describe('How many runs had a finding of it. A run counts under each of its rules'),
    ...WASTED_AND_SAVED,
  })
  .meta({
    id: 'RuleLine',
    description: 'A rule as the overview lists it. Held time belongs to runs, so a rule has none.',
  });
export type RuleLine = TypeOf<typeof RULE_LINE>;

const FAILED_RUN = RUN_HEADING.pick({
  runId: true,
  job: true,
  owner: true,
  startedAt: true,
  durationMs: true,
})
  .extend({
    heldCoreMs: MS.nullable().describe('The core time that it held. Null without a ledger'),
    heldMoney: AMOUNT.nullable().describe('The same in money. Null without a price'),
    failure: FINDING.pick({ fingerprint: true, rule: true, cause: true, summary: true })
      .nullable()
      .describe('The finding that says what it failed of. Null if there is none'),
  })
  .meta({ id: 'FailedRun', description: 'A failed run as the overview lists it.' });
export type FailedRun = TypeOf<typeof FAILED_RUN>;

const FAILING_JOB = z.strictObject({
  failedRuns: PERIOD_TOTALS.shape.failedRuns,
  latest: FAILED_RUN.describe('The latest of them'),
});
export type FailingJob = TypeOf<typeof FAILING_JOB>;

export const OVERVIEW = z
  .strictObject({
    days: z
      .union([z.int().positive(), z.literal('all')])
      .nullable()
      .describe(
        'The length of the period, which has the runs that ended in it or are still running. Null with dates',
      ),
    since: TIME.nullable().describe('The start of the period. Null for `all`'),
    until: TIME.nullable().describe('With dates, a run counts if it started from `since` and before this'),
    search: z.string().describe("Part of a job's name, in upper or lower case"),
    owner: z
      .string()
      .nullable()
      .describe('Only the runs of this owner count. Empty for the runs without one'),
    rule: z
      .string()
      .nullable()
      .describe("Only the runs with a finding of this rule count, and only this rule's waste and savings"),
    list: z.enum(OVERVIEW_LISTS).describe('The list that `page` and `sort` apply to'),
    sort: z
      .enum(OVERVIEW_SORTS)
      .describe('Largest first. `wasted`, `held` and `saved` go by money, then by core time'),
    page: PAGE,
    currency: CURRENCY.nullable().describe('Of all amounts. Null if the history has no prices'),
    ...PERIOD_TOTALS.shape,
    savedByPrunedJobsCoreMs: MS.describe(
      'The part of `savedCoreMs` that `jobs` lacks, as those jobs have no run left',
    ),
    failingJobs: shortListOf(FAILING_JOB).describe('The jobs with a failed run, latest failure first'),
    jobs: shortListOf(JOB_LINE).describe('None is shown unless `list` is `jobs`'),
    owners: shortListOf(OWNER_LINE).nullable().describe('Null unless `list` is `owners`'),
    rules: shortListOf(RULE_LINE).nullable().describe('Null unless `list` is `rules`'),
    failures: shortListOf(FAILED_RUN).nullable().describe('Newest first. Null unless `list` is `failures`'),
  })
  .meta({ id: 'Overview', description: 'The answer to `/api/jobs`.' });
export type Overview = TypeOf<typeof OVERVIEW>;
