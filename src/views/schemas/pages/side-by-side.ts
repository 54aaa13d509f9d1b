import { z } from 'zod';
import { COUNT, PAGE, shortListOf, type TypeOf } from '../common.js';
import { LEDGER_CHANGE, pairOf, QUERY_COMPARISON, RUN_COMPARISON } from '../comparison.js';
import { FINDING } from '../finding.js';
import { LEDGER_FIELDS } from '../ledger.js';
import { BILL_FIELDS } from '../money.js';
import { QUERY_TOTALS } from '../query.js';
import { RUN_HEADING } from '../run-heading.js';
import { WARNINGS } from '../run.js';

const COMPARED_RUN = z
  .strictObject({
    ...RUN_HEADING.shape,
    ledger: LEDGER_FIELDS.ledger,
    ...BILL_FIELDS,
    ...QUERY_TOTALS.pick({ inputBytes: true, inputRecords: true }).shape,
    queries: COUNT.describe(
      'The queries and jobs outside SQL that ran a Spark job, failed or have a finding',
    ),
    warnings: WARNINGS,
  })
  .meta({ id: 'ComparedRun', description: 'One of two runs side by side.' });
export type ComparedRun = TypeOf<typeof COMPARED_RUN>;

const PROBLEM_PAIR = pairOf(
  FINDING.extend({ queries: COUNT.describe('How many queries have the problem') }).meta({
    id: 'ComparedProblem',
    description: "A problem's worst finding in one run, with the cost of all its findings there.",
  }),
).meta({ id: 'ProblemPair', description: 'The same problem in two runs.' });
export type ProblemPair = TypeOf<typeof PROBLEM_PAIR>;

const QUERY_PAIR = QUERY_COMPARISON.extend({
  ids: pairOf(z.string()).describe('Its id in each run, such as `7`, or `job-3` for a Spark job outside SQL'),
  plans: pairOf(z.string())
    .nullable()
    .describe('Its last plan in each run, as text. Only for the first three of a page that are in both runs'),
}).meta({ id: 'QueryPair', description: 'The same query in two runs, as their page shows it.' });
export type QueryPair = TypeOf<typeof QUERY_PAIR>;

const QUERY_CHOICE = z.strictObject({
  search: z.string().describe("A query's id, or part of its description or of a table's name"),
  page: PAGE,
  beforeQuery: z.string().optional().describe('The one query of the first run to compare'),
  afterQuery: z.string().optional().describe('The one query of the second run to compare'),
});
export type QueryChoice = TypeOf<typeof QUERY_CHOICE>;

export const SIDE_BY_SIDE = QUERY_CHOICE.extend({
  before: COMPARED_RUN.describe('The first run'),
  after: COMPARED_RUN.describe('The second run'),
  ledger: LEDGER_CHANGE.nullable().describe('Null if a run has no ledger'),
  settings: RUN_COMPARISON.shape.settings,
  problems: z
    .strictObject({
      new: shortListOf(PROBLEM_PAIR).describe('Only in the second run'),
      gone: shortListOf(PROBLEM_PAIR).describe('Only in the first run'),
      kept: shortListOf(PROBLEM_PAIR).describe('In both runs'),
    })
    .describe('Each list has failures first, then the largest saving'),
  queries: shortListOf(QUERY_PAIR).describe('Those that match, with the largest change in duration first'),
}).meta({ id: 'SideBySide', description: 'The answer to `/api/diff`.' });
export type SideBySide = TypeOf<typeof SIDE_BY_SIDE>;
