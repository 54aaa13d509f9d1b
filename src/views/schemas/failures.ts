import { z } from 'zod';
import { ENDING_KINDS } from '../../model/facts/setbacks.js';
import { RUN_OUTCOMES } from '../../model/facts/status.js';
import { COUNT, MS, PAGE, shortListOf, type TypeOf } from './common.js';
import { QUERY_ID, RUN_CONTEXT } from './pages/run-lists.js';

const TITLE = z
  .string()
  .describe(
    "The error's condition and class, or else what happened in a few words. It holds none of the job's data",
  );
const CALL_SITE = z
  .string()
  .nullable()
  .describe("The line of the job's code that raised the error, or else that started the work");

const EXECUTOR = z
  .strictObject({
    id: z.string().describe("The executor's id"),
    host: z.string().nullable().describe('Its host'),
  })
  .meta({ id: 'ExecutorName', description: 'An executor and its host.' });
export type ExecutorName = TypeOf<typeof EXECUTOR>;

const QUOTED_ERROR = z
  .strictObject({
    message: z.string().describe('The first line of the innermost error'),
    text: z.string().describe('The whole text, as the history keeps it'),
  })
  .meta({ id: 'QuotedError', description: "What Spark or the cluster said. It can quote the job's data." });
export type QuotedError = TypeOf<typeof QUOTED_ERROR>;

const ENDING = z.strictObject({
  kind: z
    .enum(ENDING_KINDS)
    .describe('How the run ended. `exit` is a failure of the driver outside any query'),
  summary: z.string().describe('What happened, in the words of its finding'),
  error: QUOTED_ERROR.nullable().describe('The first cause. Null if the log does not have it'),
  reported: z
    .string()
    .nullable()
    .describe("The query's own error, where that only followed from the first cause"),
  query: QUERY_ID.nullable().describe(
    'The query in which the run ended, or `job-N` for a Spark job outside SQL',
  ),
  description: z.string().nullable().describe("The start of the query's job description, which can be SQL"),
  stage: z.int().nullable().describe('The stage in which the error arose'),
  stoppedStage: z.int().nullable().describe('Where no stage is at fault, the last one that was cut short'),
  executors: shortListOf(EXECUTOR).describe('Where the error arose'),
  callSite: CALL_SITE,
  finding: z
    .string()
    .nullable()
    .describe('The fingerprint of the finding that has the fix. Null if its rule is off'),
});
export type Ending = TypeOf<typeof ENDING>;

const QUERY_GROUP = z.strictObject({
  fate: z
    .enum(['last', 'survived', 'cancelled'])
    .describe('`last` failed, and the application has not gone on since. `cancelled` includes a shut-down'),
  title: TITLE,
  callSite: CALL_SITE,
  error: QUOTED_ERROR.nullable().describe(
    "The latest query's error. After the first 50 groups, its text is only the start of its message",
  ),
  queries: z.array(QUERY_ID).describe('The queries and Spark jobs, in order of id'),
});
export type QueryGroup = TypeOf<typeof QUERY_GROUP>;

const ATTEMPT_GROUP = z.strictObject({
  reason: z
    .enum(['error', 'executor-lost', 'fetch-failed', 'resubmitted'])
    .describe(
      'A `resubmitted` task had succeeded, and its output was lost with its executor. Once pruned, it counts as `executor-lost`',
    ),
  title: TITLE,
  callSite: z.string().nullable().describe("The line of the job's code that raised the error"),
  attempts: COUNT.describe('How many task attempts'),
  ms: MS.describe('The sum of their durations'),
  error: QUOTED_ERROR.nullable().describe('The error of one of them'),
  stages: shortListOf(z.int()).describe('Their stages, those with most attempts first'),
  executors: shortListOf(EXECUTOR).describe('Where they ran, in the same order'),
  sources: shortListOf(EXECUTOR).describe(
    'The executors from which the fetches failed, where the history has them',
  ),
});
export type AttemptGroup = TypeOf<typeof ATTEMPT_GROUP>;

export const FAILED_ATTEMPTS = z
  .strictObject({
    count: COUNT.describe('How many task attempts failed or lost their output'),
    groups: shortListOf(ATTEMPT_GROUP).describe('The same by reason, causes before their consequences'),
    killed: COUNT.describe(
      'Other attempts of the same stages, which Spark no longer needed. They are not failures',
    ),
    pruned: COUNT.describe(
      "Those of `count` whose errors and executors retention has removed. An executor's count leaves them out",
    ),
    omittedStages: COUNT.describe('Other stage attempts with failed tasks, which these figures leave out'),
  })
  .meta({ id: 'FailedAttempts', description: 'The task attempts that failed, by reason.' });
export type FailedAttempts = TypeOf<typeof FAILED_ATTEMPTS>;

const EXECUTOR_GROUP = z.strictObject({
  title: z.string().describe('How they died'),
  error: QUOTED_ERROR.nullable().describe('The reason that the cluster gave for the last of them'),
  executors: shortListOf(EXECUTOR).describe('In the order in which they were lost'),
});
export type ExecutorGroup = TypeOf<typeof EXECUTOR_GROUP>;

export const FAILURES = z
  .strictObject({
    outcome: z.enum(RUN_OUTCOMES).describe('How the run ended'),
    endings: z
      .array(ENDING)
      .describe('What ended the run: one for each stream that died, or else at most one'),
    queries: z
      .strictObject({
        count: COUNT.describe('How many there are in all'),
        groups: z.array(QUERY_GROUP).describe('By root error and call site. A page has the latest queries'),
      })
      .describe('The other queries and Spark jobs that failed or were cancelled'),
    attempts: FAILED_ATTEMPTS.describe(
      'The task attempts that failed. A page has those of the latest stages',
    ),
    lostExecutors: z.array(EXECUTOR_GROUP).describe('The executors that died, by how'),
    releasedExecutors: COUNT.describe('How many executors Spark gave back. They are not failures'),
  })
  .meta({ id: 'Failures', description: 'What ended a run, and what else failed in it.' });
export type Failures = TypeOf<typeof FAILURES>;

export const FAILURES_PAGE = z
  .strictObject({
    run: RUN_CONTEXT.describe('The run'),
    page: PAGE,
    pages: COUNT.describe('How many pages there are'),
    failures: FAILURES.describe('What ended the run, and this page of its other failures'),
  })
  .meta({ id: 'FailuresPage', description: 'The answer of `/api/runs/RUN/failures`.' });
export type FailuresPage = TypeOf<typeof FAILURES_PAGE>;
