import { z } from 'zod';
import { COUNT, MS, SPAN, STATUS, type TypeOf } from '../common.js';

const QUERY_ID = z.string();

const TIMED_QUERY = SPAN.extend({
  id: QUERY_ID.describe("Spark's SQL execution id, or an id like `job-3` for a Spark job outside SQL"),
  label: z.string().describe("The start of Spark's description of it, or else its call site"),
  status: STATUS,
  hasFindings: z.boolean().describe('A finding names this query'),
}).meta({ id: 'TimedQuery', description: 'A query with a bar of its own on the timeline of cores.' });

const MERGED_QUERIES = SPAN.extend({
  count: COUNT.describe('How many queries there are'),
  failed: COUNT.describe('How many of them failed'),
  withFindings: COUNT.describe('How many of them have a finding'),
}).meta({ id: 'MergedQueries', description: 'Queries that ran close together and share one bar.' });

const DRIVER_GAP = SPAN.extend({
  nextQuery: QUERY_ID.nullable().describe('The query whose stage ended the gap. Null if no stage followed'),
}).meta({ id: 'DriverGap', description: 'A period after the start-up in which no stage ran.' });

const EXECUTOR_LOSS = z
  .strictObject({
    atMs: MS.describe("When it was lost, counted from the run's start"),
    count: COUNT.describe('Above 1 where it stands for those that were lost soon after it too'),
    executor: z.string().describe("Spark's executor id"),
    reason: z.string().nullable().describe("The start of Spark's reason. Null if the history lacks it"),
  })
  .meta({ id: 'ExecutorLoss', description: 'An executor that was removed without being released.' });

export const CORE_TIMELINE = z
  .strictObject({
    ms: MS.describe("The run's duration, or its time so far"),
    startupMs: MS.describe("The ledger's `startup` line"),
    peakCores: COUNT.describe('The most cores held at once'),
    estimated: z.boolean().describe('The log names no executor, or the times of some tasks are gone'),
    isPartial: z.boolean().describe("It begins where the run's books were closed, and counts from there"),
    isBehind: z.boolean().describe("Later events are stored, which it will have after the run's next review"),
    areas: z
      .strictObject({
        stepMs: MS.describe('The length of each step. The last one ends with the run'),
        heldCoreMs: z.array(MS).describe("In each step. They add up to the ledger's `heldCoreMs`"),
        busyCoreMs: z.array(MS).describe('In each step. They add up to its `lost`, `overhead` and `work`'),
      })
      .describe('The core time held and used, in at most 400 steps'),
    queries: z
      .strictObject({
        lanes: z
          .array(z.array(TIMED_QUERY))
          .describe('The longest, the failed and those with findings. In one lane, none overlap'),
        others: z.array(MERGED_QUERIES).describe('The rest'),
      })
      .describe('When the queries ran'),
    gaps: z
      .strictObject({
        count: COUNT.describe('How many there are'),
        ms: MS.describe("Their total duration, which is the ledger's `driver` line"),
        longest: z.array(DRIVER_GAP).describe('Longest first'),
      })
      .describe('When the driver worked alone'),
    losses: z.array(EXECUTOR_LOSS).describe('The lost executors, in order of time'),
  })
  .meta({ id: 'CoreTimeline', description: 'The cores that a run held and kept busy, over time.' });
export type CoreTimeline = TypeOf<typeof CORE_TIMELINE>;
