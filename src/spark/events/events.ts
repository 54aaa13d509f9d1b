/**
 * The parts of Spark's listener events that we read. Fields come and go between Spark 2.2 and 4.x,
 * so only those that identify an event are required.
 */
import { z } from 'zod';
import { planFault, type PlanInfo } from '../plan/info.js';
import { ROW_FLOWS, SKEW_CAUSES } from './engine-evidence.js';
import { EVENT, type ListenerEvent } from './event-names.js';
import { count, detail, id, metric, text, time } from './fields.js';
import { executorMetrics } from './memory-peaks.js';
import { isoTime, streamProgress } from './stream-progress.js';

const properties = z.record(z.string(), z.string()).nullish();

const plan = z.custom<PlanInfo>().superRefine((value, context) => {
  const message = planFault(value);
  if (message) context.addIssue({ code: 'custom', message });
});

/** A task lists hundreds of accumulators and few are ever looked at, so `sqlMetrics` checks them on use. */
const accumulables = z.custom<Iterable<unknown>>(Array.isArray).optional();

/** What a job's start event says about each stage that the job needs, whether or not the stage then runs. */
const stageOutline = z.object({
  'Stage ID': id,
  'Stage Name': text,
  /** The long call site. */
  Details: detail(text),
  /** The first RDD is the one that the stage computes. */
  'RDD Info': detail(z.array(z.object({ 'RDD ID': id }))),
});

const stageInfo = z.object({
  'Stage ID': id,
  'Stage Attempt ID': id.default(0),
  'Stage Name': text,
  'Number of Tasks': metric,
  'Parent IDs': z.array(id).optional(),
  Details: detail(text),
  'RDD Info': detail(z.array(z.object({ Name: text, 'Number of Partitions': metric }))),
  'Resource Profile Id': detail(id),
  'Submission Time': time.optional(),
  'Completion Time': time.optional(),
  'Failure Reason': text,
  Accumulables: accumulables,
});

const taskMetrics = z.object({
  'Executor Deserialize Time': metric,
  'Executor Run Time': metric,
  'Executor CPU Time': metric,
  'JVM GC Time': metric,
  'Result Size': detail(count),
  'Result Serialization Time': detail(count),
  'Peak Execution Memory': metric,
  'Memory Bytes Spilled': metric,
  'Disk Bytes Spilled': metric,
  'Shuffle Read Metrics': z
    .object({
      'Fetch Wait Time': metric,
      'Remote Bytes Read': metric,
      'Local Bytes Read': metric,
      'Total Records Read': metric,
    })
    .optional(),
  'Shuffle Write Metrics': z
    .object({
      'Shuffle Bytes Written': metric,
      'Shuffle Write Time': detail(count),
      'Shuffle Records Written': metric,
    })
    .optional(),
  'Input Metrics': z.object({ 'Bytes Read': metric, 'Records Read': metric }).optional(),
  'Output Metrics': z.object({ 'Bytes Written': metric, 'Records Written': metric }).optional(),
});

/** Memory is in mebibytes. */
const request = detail(
  z.object({
    Amount: z
      .number()
      .min(0)
      .max(2 ** 32),
  }),
);

const shuffleKey = z.array(z.object({ name: z.string(), value: z.string().nullable() }));

function event<const Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<Shape & { Event: z.ZodLiteral<Name> }> {
  return z.object({ ...shape, Event: z.literal(name) });
}

const SCHEMAS = [
  event(EVENT.logStart, { 'Spark Version': z.string() }),
  event(EVENT.databricksLogStart, { 'Spark Version': z.string() }),
  event(EVENT.environmentUpdate, { 'Spark Properties': properties }),
  event(EVENT.applicationStart, {
    'App Name': text,
    'App ID': text,
    'App Attempt ID': text,
    Timestamp: time,
    User: text,
  }),
  event(EVENT.applicationEnd, { Timestamp: time, ExitCode: detail(id) }),
  event(EVENT.executorAdded, {
    Timestamp: time,
    'Executor ID': z.string(),
    'Executor Info': z.object({
      Host: text,
      'Total Cores': metric,
      'Resource Profile Id': detail(id),
      'Request Time': detail(time),
    }),
  }),
  event(EVENT.executorRemoved, { Timestamp: time, 'Executor ID': z.string(), 'Removed Reason': text }),
  event(EVENT.blockManagerAdded, {
    'Block Manager ID': detail(z.object({ 'Executor ID': z.string() })),
    'Maximum Onheap Memory': detail(count),
  }),
  event(EVENT.resourceProfileAdded, {
    'Resource Profile Id': id,
    'Executor Resource Requests': detail(
      z.object({ memory: request, memoryOverhead: request, offHeap: request, 'pyspark.memory': request }),
    ),
    'Task Resource Requests': detail(z.object({ cpus: request })),
  }),
  event(EVENT.stageExecutorMetrics, { 'Executor ID': z.string(), 'Executor Metrics': executorMetrics }),
  event(EVENT.jobStart, {
    'Job ID': id,
    'Submission Time': time.optional(),
    'Stage IDs': z.array(id),
    'Stage Infos': detail(z.array(stageOutline)),
    Properties: properties,
  }),
  event(EVENT.jobEnd, {
    'Job ID': id,
    'Completion Time': time.optional(),
    'Job Result': z.object({ Result: z.string(), Exception: z.object({ Message: text }).optional() }),
  }),
  event(EVENT.stageSubmitted, { 'Stage Info': stageInfo, Properties: properties }),
  event(EVENT.stageCompleted, { 'Stage Info': stageInfo }),
  event(EVENT.taskEnd, {
    'Stage ID': id,
    'Stage Attempt ID': id.default(0),
    'Task End Reason': z.object({
      Reason: z.string(),
      'Class Name': text,
      Description: text,
      'Loss Reason': text,
      'Kill Reason': detail(text),
      /** These two are present when a fetch failed. There is no address if the data's place was unknown. */
      Message: detail(text),
      'Block Manager Address': detail(z.object({ 'Executor ID': z.string(), Host: z.string() })),
    }),
    'Task Info': z.object({
      'Task ID': id,
      Index: id,
      Attempt: id.default(0),
      'Partition ID': id.optional(),
      'Launch Time': time,
      'Getting Result Time': detail(time),
      'Finish Time': time,
      'Executor ID': text,
      Host: text,
      Speculative: z.boolean().default(false),
      Accumulables: accumulables,
    }),
    'Task Executor Metrics': executorMetrics,
    'Task Metrics': taskMetrics.nullish(),
  }),
  event(EVENT.queryStart, {
    executionId: id,
    rootExecutionId: id.nullish(),
    description: text,
    details: text,
    sparkPlanInfo: plan,
    time,
    modifiedConfigs: properties,
  }),
  event(EVENT.planUpdate, { executionId: id, sparkPlanInfo: plan }),
  event(EVENT.driverMetrics, { executionId: id, accumUpdates: z.array(z.tuple([id, z.number()])) }),
  event(EVENT.queryEnd, { executionId: id, time, errorMessage: text }),
  event(EVENT.streamStart, { id: z.string(), runId: z.string(), name: text, timestamp: detail(isoTime) }),
  event(EVENT.streamProgress, { progress: streamProgress }),
  event(EVENT.streamEnd, { id: z.string(), runId: z.string(), exception: text }),
  event(EVENT.logRead, { events: id, problems: z.array(z.string()), inProgress: detail(z.boolean()) }),
  event(EVENT.largestRows, {
    stageId: id,
    rows: z.array(
      z.object({
        taskId: id,
        flow: z.enum(ROW_FLOWS),
        bytes: count,
        column: z.string().nullable(),
        columnBytes: count,
        key: shuffleKey,
      }),
    ),
  }),
  event(EVENT.hotKeys, {
    stageId: id,
    rows: count,
    bytes: count,
    keys: z.array(z.object({ key: shuffleKey, rows: count, bytes: count })),
  }),
  event(EVENT.replan, {
    executionId: id,
    number: id,
    millis: z.number().min(0).max(Number.MAX_SAFE_INTEGER),
    adopted: z.boolean(),
    reason: z.string(),
  }),
  // A later engine may have more rules and causes.
  event(EVENT.ruleDeclined, {
    executionId: id,
    number: id,
    rule: z.string(),
    reason: z.string(),
    stageIds: z.array(id).default([]),
    cause: detail(z.enum(SKEW_CAUSES)),
  }),
];

/** An event of a kind that we read, checked, and cut down to the fields above. */
export type SparkEvent = z.output<(typeof SCHEMAS)[number]>;
export type EventOf<Kind extends keyof typeof EVENT> = Extract<SparkEvent, { Event: (typeof EVENT)[Kind] }>;

export type EventCheck =
  | { readonly kind: 'known'; readonly event: SparkEvent }
  | { readonly kind: 'other' }
  | { readonly kind: 'invalid'; readonly reason: string };

const SCHEMA_BY_NAME = new Map<string, z.ZodType<SparkEvent>>(
  SCHEMAS.map((schema) => [schema.shape.Event.value, schema]),
);

/** Every Spark release and vendor adds kinds of event, so an unknown kind is not an error. */
export function checkEvent(raw: ListenerEvent): EventCheck {
  const result = SCHEMA_BY_NAME.get(raw.Event)?.safeParse(raw);
  if (!result) return { kind: 'other' };
  if (result.success) return { kind: 'known', event: result.data };
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`);
  return { kind: 'invalid', reason: `${raw.Event} is malformed (${faults.join('; ')})` };
}

/** The values of the SQL metrics among a stage's or a task's accumulators, by accumulator id. */
export function sqlMetrics(
  accumulators: Iterable<unknown> | undefined,
  field: 'Value' | 'Update',
): Record<number, number> {
  const values: Record<number, number> = {};
  for (const entry of (accumulators ?? []) as Iterable<Record<string, unknown> | null>) {
    const reading = entry?.[field];
    const value = typeof reading === 'object' ? NaN : Number(reading);
    if (entry?.Metadata === 'sql' && typeof entry.ID === 'number' && Number.isFinite(value))
      values[entry.ID] = value;
  }
  return values;
}
