/** The data behind the charts of one query. */
import { z } from 'zod';
import { FLOWS } from '../../../model/facts/stage-profile.js';
import { BYTES, COUNT, MS, shortListOf, SPAN, STATUS, type TypeOf } from '../common.js';

const STAGE_ID = z.int().describe("Spark's stage id");

const STAGE_BAR = SPAN.extend({
  id: STAGE_ID,
  attempt: COUNT.describe('From 0'),
  label: z.string().describe('The tables and main operators of the stage, or else its call site'),
  status: STATUS,
  plannedTasks: COUNT.nullable().describe('The tasks that Spark set out to run'),
  waitedMs: MS.nullable().describe('How long the stage waited for its first task to start. Part of `ms`'),
  hasFindings: z.boolean().describe('A finding names this stage'),
}).meta({ id: 'StageBar', description: "One attempt of a stage, on its query's timeline." });
export type StageBar = TypeOf<typeof STAGE_BAR>;

export const TIMELINE = z
  .strictObject({
    ms: MS.describe('The length of the timeline'),
    stages: z.array(STAGE_BAR).describe('Stages with findings, failed stages and the longest, by start'),
    otherStages: z
      .strictObject({
        count: COUNT.describe('How many there are'),
        spans: z.array(SPAN).describe('When any of them ran'),
      })
      .describe('The attempts that are not in `stages`'),
    gaps: z
      .strictObject({
        count: COUNT.describe('How many there are'),
        ms: MS.describe('Their total duration'),
        spans: z.array(SPAN).describe('The longest gaps'),
      })
      .describe("The periods between the query's Spark jobs in which none ran"),
    replans: z
      .strictObject({ count: COUNT.describe('How many there were'), ms: MS.describe('Their total duration') })
      .nullable()
      .describe("AQE's re-plans. Only the bundled engine times them"),
  })
  .meta({ id: 'Timeline', description: 'When the stages of a query ran.' });
export type Timeline = TypeOf<typeof TIMELINE>;

const TASK_SIZE = z
  .strictObject({ bytes: BYTES.describe('Bytes'), records: z.number().describe('Records') })
  .meta({ id: 'TaskSize', description: 'The data that one task read or wrote.' });
export type TaskSize = TypeOf<typeof TASK_SIZE>;

const TASK_CLUSTER = TASK_SIZE.extend({ tasks: COUNT.describe('The tasks in the group') });
export type TaskCluster = TypeOf<typeof TASK_CLUSTER>;

export const TASK_SIZES = z
  .strictObject({
    stage: STAGE_ID,
    flow: z.enum(FLOWS).describe("The stage's least even flow of data, which the sizes measure"),
    tasks: COUNT.describe('The tasks that moved records in that flow'),
    median: TASK_SIZE.describe('The median of all tasks but the heaviest'),
    heaviest: TASK_SIZE.describe('The task with the most bytes'),
    clusters: z
      .array(TASK_CLUSTER)
      .describe('Groups of similar tasks, with their mean size. Empty once retention has removed the tasks'),
  })
  .meta({ id: 'TaskSizes', description: "How a stage's data was spread over its tasks." });
export type TaskSizes = TypeOf<typeof TASK_SIZES>;

const SHUFFLE = z
  .strictObject({
    keys: z.string().describe('The partitioning keys'),
    stage: z.int().nullable().describe('The stage that wrote the shuffle'),
    bytes: BYTES.nullable().describe('The bytes written'),
    partitionsBefore: COUNT.describe('The partitions written'),
    partitionsAfter: COUNT.nullable().describe('The partitions read. Null while AQE may still change them'),
    change: z.string().nullable().describe('What AQE did, such as `coalesced` or `coalesced and skewed`'),
  })
  .meta({ id: 'Shuffle', description: "A shuffle's partitions before and after AQE." });
export type Shuffle = TypeOf<typeof SHUFFLE>;

export const SHUFFLES = shortListOf(SHUFFLE);
export type Shuffles = TypeOf<typeof SHUFFLES>;
