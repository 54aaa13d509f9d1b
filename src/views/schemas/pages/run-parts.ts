/** The pages of one query, stage, executor or problem. */
import { z } from 'zod';
import { BYTES, COUNT, MS, shortListOf, SPAN, STATUS, TIME, type TypeOf } from '../common.js';
import { FAILED_ATTEMPTS } from '../failures.js';
import { PROBLEM } from '../finding.js';
import { BILL_FIELDS } from '../money.js';
import { OPERATOR_LINE } from '../operator.js';
import { ORIGIN } from '../place.js';
import { SHUFFLES, TASK_SIZES, TIMELINE } from './charts.js';
import { PLAN_GRAPH } from './plan-graph.js';
import {
  EXECUTOR_LINE,
  PRUNED_TASKS,
  QUERY_ID,
  QUERY_LINE,
  RUN_CONTEXT,
  STAGE_LINE,
  TASK_TOTALS,
} from './run-lists.js';

const RUN = RUN_CONTEXT.describe('The run');
const FAILED = FAILED_ATTEMPTS.describe('Its task attempts that failed');

export const QUERY_DETAIL = QUERY_LINE.extend({
  startedAt: TIME.nullable().describe('When the query started'),
  description: z.string().nullable().describe("Spark's description of the query"),
  origin: ORIGIN.describe('Where the query came from'),
  error: z.string().nullable().describe('Why the query failed'),
  vendorPlan: z.boolean().describe('The plan has joins or exchanges of an engine that is not supported'),
  outerQuery: QUERY_ID.nullable().describe('The outermost query that it ran inside. Spark says so since 3.4'),
  innerQueries: shortListOf(QUERY_LINE).describe(
    'The queries that ran inside it, costliest first. Their stages and costs are their own',
  ),
  stages: shortListOf(STAGE_LINE).describe('Costliest first'),
  timeline: TIMELINE.describe('When its stages ran'),
  taskSizes: z.array(TASK_SIZES).describe('For stages with findings, then for those with most core time'),
  shuffles: SHUFFLES.describe('Most partitions first. A shuffle into one partition is left out'),
  graph: PLAN_GRAPH.nullable().describe('The latest plan, laid out. Null if the log has none'),
  initialPlan: z.string().nullable().describe('The plan before AQE'),
  finalPlan: z.string().nullable().describe('The latest plan. Null if the plan never changed'),
}).meta({ id: 'QueryDetail', description: 'A query with the data of its charts.' });
export type QueryDetail = TypeOf<typeof QUERY_DETAIL>;

export const QUERY_PAGE = z
  .strictObject({
    run: RUN,
    query: QUERY_DETAIL.describe('The query'),
    failedAttempts: FAILED,
    findings: z.array(PROBLEM).describe('Its findings, each with the saving in this query alone'),
  })
  .meta({ id: 'QueryPage', description: 'The answer to `/api/runs/RUN/queries/ID`.' });
export type QueryPage = TypeOf<typeof QUERY_PAGE>;

export const TASK_METRICS = [
  'ms',
  'gcMs',
  'fetchWaitMs',
  'inputBytes',
  'shuffleReadBytes',
  'shuffleWriteBytes',
  'spillBytes',
] as const;
export type TaskMetric = (typeof TASK_METRICS)[number];

const SPREAD = z
  .strictObject({
    metric: z.enum(TASK_METRICS).describe('What is measured. `ms` is the duration'),
    least: z.number().describe('The smallest value'),
    median: z.number().describe('The median'),
    p95: z.number().describe('The 95th percentile'),
    most: z.number().describe('The largest value'),
  })
  .meta({ id: 'Spread', description: "How a metric is spread over a stage's successful tasks." });
export type Spread = TypeOf<typeof SPREAD>;

const TASK_LINE = z
  .strictObject({
    id: z.int().describe("Spark's task id"),
    partition: z.int().describe('The partition that it computed'),
    executor: z.string().nullable().describe('Where it ran'),
    ms: MS.describe('Its duration'),
    gcMs: MS.nullable().describe('Its time in garbage collection'),
    inputBytes: BYTES.nullable().describe('Bytes that it read from tables'),
    shuffleReadBytes: BYTES.nullable().describe('Bytes that it read from shuffles'),
    spillBytes: BYTES.nullable().describe('Bytes that it spilled to disk'),
  })
  .meta({ id: 'TaskLine', description: 'A task that succeeded.' });
export type TaskLine = TypeOf<typeof TASK_LINE>;

const STAGE_ATTEMPT = SPAN.extend({
  attempt: COUNT.describe('From 0'),
  status: STATUS,
  plannedTasks: COUNT.nullable().describe('The tasks that Spark set out to run'),
  error: z.string().nullable().describe('Why it failed'),
}).meta({ id: 'StageAttempt', description: 'One attempt of a stage.' });
export type StageAttempt = TypeOf<typeof STAGE_ATTEMPT>;

export const STAGE_PAGE = z
  .strictObject({
    run: RUN,
    stage: STAGE_LINE.describe('The stage'),
    attempts: z.array(STAGE_ATTEMPT).describe('In order'),
    failedAttempts: FAILED,
    findings: z.array(PROBLEM).describe('The findings that name it'),
    operators: shortListOf(OPERATOR_LINE).describe(
      'Those that spent most of their time in it, costliest first',
    ),
    spreads: z.array(SPREAD).describe('The metrics that are not 0 in every task'),
    taskSizes: TASK_SIZES.nullable().describe('Null unless several tasks moved data'),
    longestTasks: z.array(TASK_LINE).describe('Its ten longest tasks'),
    executors: shortListOf(EXECUTOR_LINE).describe("With this stage's tasks alone, by their time"),
    prunedTasks: PRUNED_TASKS,
  })
  .meta({ id: 'StagePage', description: 'The answer to `/api/runs/RUN/stages/ID`.' });
export type StagePage = TypeOf<typeof STAGE_PAGE>;

export const EXECUTOR_PAGE = z
  .strictObject({
    run: RUN,
    executor: EXECUTOR_LINE.describe('The executor'),
    failedAttempts: FAILED,
    stages: shortListOf(
      z.strictObject({
        stage: STAGE_LINE.describe('The whole stage'),
        tasks: TASK_TOTALS.nullable().describe('Its tasks on this executor'),
      }),
    ).describe('The stages in which it spent most time'),
    prunedTasks: PRUNED_TASKS,
  })
  .meta({ id: 'ExecutorPage', description: 'The answer to `/api/runs/RUN/executors/ID`.' });
export type ExecutorPage = TypeOf<typeof EXECUTOR_PAGE>;

export const PROBLEM_PAGE = z
  .strictObject({
    run: RUN,
    problem: PROBLEM.describe('The problem'),
    monthly: BILL_FIELDS.monthly,
    queries: shortListOf(QUERY_LINE).describe('The queries that have it, costliest first'),
  })
  .meta({ id: 'ProblemPage', description: 'The answer to `/api/runs/RUN/findings/FINGERPRINT`.' });
export type ProblemPage = TypeOf<typeof PROBLEM_PAGE>;
