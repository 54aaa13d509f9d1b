import { z } from 'zod';
import { COUNT, MS, shortListOf, WASTE, type TypeOf } from '../common.js';
import { FAILURES } from '../failures.js';
import { HEADLINE, PROBLEM } from '../finding.js';
import { BREAKDOWN, LEDGER_FIELDS } from '../ledger.js';
import { BILL_FIELDS } from '../money.js';
import { OPERATOR_LINE } from '../operator.js';
import { RUN_HEADING } from '../run-heading.js';
import { RUN_COUNTS, WARNINGS } from '../run.js';
import { SIMULATION } from '../simulation.js';
import { CORE_TIMELINE } from './core-timeline.js';
import { QUERY_BAR, QUERY_LINE, STAGE_LINE } from './run-lists.js';
import { QUERY_DETAIL } from './run-parts.js';

const PROBLEM_KIND = HEADLINE.omit({ fingerprint: true })
  .extend({
    upperBound: z.boolean().describe('A fix saves this much at best'),
    problems: shortListOf(PROBLEM).describe('One for each place that has it, largest first'),
  })
  .meta({
    id: 'ProblemKind',
    description: "A run's problems with one rule and cause, and the sum of their savings.",
  });
export type ProblemKind = TypeOf<typeof PROBLEM_KIND>;

export const RUN_PAGE = z
  .strictObject({
    ...RUN_HEADING.omit({ user: true }).shape,
    ...RUN_COUNTS.omit({ queries: true }).shape,
    ...LEDGER_FIELDS,
    failures: FAILURES.describe('What ended the run, and the most important of its other failures'),
    breakdown: BREAKDOWN,
    timeline: CORE_TIMELINE.nullable().describe(
      'Cores held and busy. Null for a large run until it is judged',
    ),
    simulation: SIMULATION.nullable().describe(
      'What `simulate` gives. Null for a large run until it has ended',
    ),
    previousRunId: z.string().nullable().describe("The job's run before this one"),
    ...WASTE.shape,
    ...BILL_FIELDS,
    coreMs: MS.nullable().describe('The summed durations of successful tasks. Null if the log reports none'),
    warnings: WARNINGS,
    findings: shortListOf(PROBLEM).describe('One for each fingerprint: failures, then the largest saving'),
    problemKinds: z
      .array(PROBLEM_KIND)
      .describe('All its problems by kind: failures, then the largest saving'),
    executors: COUNT.describe('How many executors it had'),
    costliestQueries: shortListOf(QUERY_LINE).describe('Of all its queries, those that held most core time'),
    costliestStages: shortListOf(STAGE_LINE).describe('The same for its stages'),
    costliestOperators: z.array(OPERATOR_LINE).describe('The operators with most core time'),
    queries: shortListOf(QUERY_BAR).describe('The queries that ran a Spark job, failed or have a finding'),
    details: z.array(QUERY_DETAIL).describe('The queries that matter most, or the one that was asked for'),
  })
  .meta({ id: 'RunPage', description: 'The answer to `/api/runs/RUN`.' });
export type RunPage = TypeOf<typeof RUN_PAGE>;
