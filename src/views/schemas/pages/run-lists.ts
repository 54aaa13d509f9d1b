/** A run's queries, stages and executors, as its lists show them. */
import { z } from 'zod';
import { LINES } from '../../../model/account/ledger.js';
import { BYTES, COUNT, MS, PAGE, shortListOf, SPAN, STATUS, type TypeOf } from '../common.js';
import { PROBLEM } from '../finding.js';
import { HOLDING } from '../ledger.js';
import { BILL_FIELDS } from '../money.js';
import { RUN_HEADING } from '../run-heading.js';

export const RUN_CONTEXT = RUN_HEADING.pick({
  runId: true,
  name: true,
  job: true,
  startedAt: true,
  outcome: true,
})
  .extend({
    heldCoreMs: MS.nullable().describe('The core time that the run held. Null without a ledger'),
    price: BILL_FIELDS.price,
  })
  .meta({ id: 'RunContext', description: 'The run that a list, query, stage or executor belongs to.' });
export type RunContext = TypeOf<typeof RUN_CONTEXT>;

export const QUERY_ID = z
  .string()
  .describe("Spark's SQL execution id, or an id like `job-3` for a Spark job outside SQL");

export const QUERY_BAR = SPAN.extend({
  id: QUERY_ID,
  label: z.string().describe("The start of Spark's description of the query, or else its call site"),
  status: STATUS,
  hasFindings: z.boolean().describe('A finding names this query'),
}).meta({ id: 'QueryBar', description: "A query on its run's timeline." });
export type QueryBar = TypeOf<typeof QUERY_BAR>;

const OWN_HOLDING = HOLDING.nullable().describe(
  'Its part of the ledger. Null if it has none, and in the closed part of a ledger',
);

export const QUERY_LINE = QUERY_BAR.extend({
  callSite: z.string().nullable().describe("The line of the job's own code"),
  holding: OWN_HOLDING,
  gapBefore: HOLDING.nullable().describe("The driver's time between the work before it and this query"),
}).meta({ id: 'QueryLine', description: 'A query as a list shows it.' });
export type QueryLine = TypeOf<typeof QUERY_LINE>;

const measured = (what: string): z.ZodNullable<z.ZodNumber> =>
  BYTES.nullable().describe(`${what}. Null until the stage ends, and if a task did not report it`);

export const STAGE_LINE = SPAN.extend({
  id: z.int().describe("Spark's stage id"),
  query: QUERY_ID.nullable().describe('The query or the Spark job outside SQL that ran it'),
  label: z.string().nullable().describe('Its tables and main operators'),
  callSite: z
    .string()
    .nullable()
    .describe("The line of the job's own code, or else Spark's name for the stage if that says anything"),
  status: STATUS.describe('That of its last attempt'),
  attempts: COUNT.describe('How often Spark submitted it'),
  hasFindings: z.boolean().describe('A finding names this stage'),
  holding: OWN_HOLDING,
  tasks: COUNT.nullable().describe('The tasks that Spark set out to run'),
  taskMs: MS.nullable().describe('The summed durations of its successful tasks. Null until the stage ends'),
  inputBytes: measured('Bytes read from tables'),
  shuffleReadBytes: measured('Bytes read from shuffles'),
  shuffleWriteBytes: measured('Bytes written to a shuffle'),
  spillBytes: measured('Bytes spilled to disk'),
}).meta({ id: 'StageLine', description: 'A stage with all its attempts, as a list shows it.' });
export type StageLine = TypeOf<typeof STAGE_LINE>;

export const TASK_TOTALS = z
  .strictObject({
    count: COUNT.describe('The task attempts that ended'),
    failed: COUNT.describe('Those that failed or were killed'),
    ms: MS.describe('Their summed durations'),
    gcMs: MS.nullable().describe('Their time in garbage collection'),
    shuffleReadBytes: BYTES.nullable().describe('Bytes that they read from shuffles'),
    spillBytes: BYTES.nullable().describe('Bytes that they spilled to disk'),
  })
  .meta({
    id: 'TaskTotals',
    description: 'Sums over task rows, which cover only those that retention has kept.',
  });
export type TaskTotals = TypeOf<typeof TASK_TOTALS>;

export const EXECUTOR_LINE = z
  .strictObject({
    id: z.string().describe("Spark's executor id"),
    host: z.string().nullable().describe('Its machine'),
    cores: COUNT.nullable().describe('Null, like `life`, if only its tasks name the executor'),
    life: SPAN.nullable().describe("From when it was added until it was removed, or the run's end"),
    heldCoreMs: MS.nullable().describe('Its cores times its life'),
    removal: z.enum(['lost', 'released']).nullable().describe('Null if it stayed to the end'),
    removedReason: z.string().nullable().describe('What the cluster said'),
    heapBytes: BYTES.nullable().describe('The heap that it was given'),
    peakHeapBytes: BYTES.nullable().describe('The highest sample of its heap'),
    tasks: TASK_TOTALS.nullable().describe('Null if the history has no task of it'),
  })
  .meta({ id: 'ExecutorLine', description: 'An executor as a list shows it.' });
export type ExecutorLine = TypeOf<typeof EXECUTOR_LINE>;

export const QUERY_SORTS = ['cost', 'start', 'duration', ...LINES] as const;
export const STAGE_SORTS = [
  ...QUERY_SORTS,
  'taskTime',
  'input',
  'shuffleRead',
  'shuffleWrite',
  'spill',
] as const;
export const EXECUTOR_SORTS = ['cost', 'start', 'taskTime', 'failed', 'gc', 'spill', 'heap'] as const;

const PAGED = {
  search: z.string().describe('The text that was searched for'),
  page: PAGE,
};
const sortOf = <Sort extends string>(sorts: readonly Sort[]): z.ZodEnum<{ [Name in Sort]: Name }> =>
  z.enum(sorts).describe('The order of the list');

const QUERY_FILTER = z.strictObject({
  ...PAGED,
  sort: sortOf(QUERY_SORTS),
  finding: z.string().optional().describe('Only the queries with a finding of this fingerprint'),
  inside: z.string().optional().describe('Only the queries that ran inside the query with this id'),
  status: STATUS.optional().describe('Only the queries with this status'),
});
export type QueryFilter = TypeOf<typeof QUERY_FILTER>;

const STAGE_FILTER = z.strictObject({
  ...PAGED,
  sort: sortOf(STAGE_SORTS),
  query: z.string().optional().describe('Only the stages of this query'),
  executor: z.string().optional().describe('Only the stages of which this executor ran a task'),
});
export type StageFilter = TypeOf<typeof STAGE_FILTER>;

const EXECUTOR_FILTER = z.strictObject({
  ...PAGED,
  sort: sortOf(EXECUTOR_SORTS),
  stage: z.int().optional().describe('Only the tasks of this stage, and the executors that ran them'),
});
export type ExecutorFilter = TypeOf<typeof EXECUTOR_FILTER>;

const RUN = RUN_CONTEXT.describe('The run');
export const PRUNED_TASKS = COUNT.describe('How many task rows retention has removed');

export const QUERY_LIST = QUERY_FILTER.extend({
  run: RUN,
  queries: shortListOf(QUERY_LINE).describe('The queries that match, and the Spark jobs outside SQL'),
}).meta({ id: 'QueryList', description: 'The answer to `/api/runs/RUN/queries`.' });
export type QueryList = TypeOf<typeof QUERY_LIST>;

export const STAGE_LIST = STAGE_FILTER.extend({
  run: RUN,
  stages: shortListOf(STAGE_LINE).describe('The stages that match'),
}).meta({ id: 'StageList', description: 'The answer to `/api/runs/RUN/stages`.' });
export type StageList = TypeOf<typeof STAGE_LIST>;

export const EXECUTOR_LIST = EXECUTOR_FILTER.extend({
  run: RUN,
  executors: shortListOf(EXECUTOR_LINE).describe('The executors that match'),
  prunedTasks: PRUNED_TASKS,
}).meta({ id: 'ExecutorList', description: 'The answer to `/api/runs/RUN/executors`.' });
export type ExecutorList = TypeOf<typeof EXECUTOR_LIST>;

export const PROBLEM_LIST = z
  .strictObject({
    ...PAGED,
    kind: z
      .string()
      .optional()
      .describe('Only the problems with this rule and cause, such as `row-skew (explode)`'),
    run: RUN,
    findings: shortListOf(PROBLEM).describe('The problems that match: failures, then the largest saving'),
  })
  .meta({ id: 'ProblemList', description: 'The answer to `/api/runs/RUN/findings`.' });
export type ProblemList = TypeOf<typeof PROBLEM_LIST>;
export type ProblemFilter = Omit<ProblemList, 'run' | 'findings'>;
