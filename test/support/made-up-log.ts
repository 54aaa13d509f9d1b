/** Small logs in Spark's format, for what the recordings of local mode lack. Times count from `START`. */
import { EVENT } from '../../src/spark/events/event-names.js';

export const START = Date.parse('2027-03-01T08:00:00Z');
const at = (ms: number) => START + ms;

const USER_STACK = [
  'org.apache.spark.sql.Dataset.count(Dataset.scala:3005)',
  'com.shop.Billing$.main(Billing.scala:42)',
  'sun.reflect.NativeMethodAccessorImpl.invoke0(Native Method)',
].join('\n');

export const applicationStart = (version: string, properties = {}) => [
  { Event: EVENT.logStart, 'Spark Version': version },
  { Event: EVENT.environmentUpdate, 'Spark Properties': { 'spark.master': 'yarn', ...properties } },
  {
    Event: EVENT.applicationStart,
    'App Name': 'billing',
    'App ID': 'application_1_7',
    Timestamp: START,
    User: 'etl',
  },
];

export const applicationEnd = (ms: number, more = {}) => ({
  Event: EVENT.applicationEnd,
  Timestamp: at(ms),
  ...more,
});

export const executorAdded = (id: string, ms: number, more = {}) => ({
  Event: EVENT.executorAdded,
  Timestamp: at(ms),
  'Executor ID': id,
  'Executor Info': { Host: `worker-${id}`, 'Total Cores': 4, ...more },
});

export const queryStart = (id: number, ms: number) => ({
  Event: EVENT.queryStart,
  executionId: id,
  description: 'count at Billing.scala:42',
  details: USER_STACK,
  sparkPlanInfo: { nodeName: 'Range', simpleString: 'Range (0, 9)', children: [], metadata: {}, metrics: [] },
  time: at(ms),
});

export const queryEnd = (id: number, ms: number, more = {}) => ({
  Event: EVENT.queryEnd,
  executionId: id,
  time: at(ms),
  ...more,
});

export const stageInfo = (id: number, { rdd = id, parents = [], tasks = 1 } = {}) => ({
  'Stage ID': id,
  'Stage Attempt ID': 0,
  'Stage Name': 'count at Billing.scala:42',
  'Number of Tasks': tasks,
  'RDD Info': [{ 'RDD ID': rdd }],
  'Parent IDs': parents,
  Details: USER_STACK,
  'Resource Profile Id': 0,
});

export const jobStart = (id: number, ms: number, stages, properties = {}) => ({
  Event: EVENT.jobStart,
  'Job ID': id,
  'Submission Time': at(ms),
  'Stage Infos': stages,
  'Stage IDs': stages.map((stage) => stage['Stage ID']),
  Properties: properties,
});

export const jobEnd = (id: number, ms: number, error?: string) => ({
  Event: EVENT.jobEnd,
  'Job ID': id,
  'Completion Time': at(ms),
  'Job Result': error ? { Result: 'JobFailed', Exception: { Message: error } } : { Result: 'JobSucceeded' },
});

/** A stage's submission, the ends of its tasks, and its completion. */
export const stageRun = (info, [from, to], tasks, failure?: string) => [
  { Event: EVENT.stageSubmitted, 'Stage Info': { ...info, 'Submission Time': at(from) } },
  ...tasks.map((task) => ({ ...task, 'Stage ID': info['Stage ID'] })),
  {
    Event: EVENT.stageCompleted,
    'Stage Info': {
      ...info,
      'Submission Time': at(from),
      'Completion Time': at(to),
      'Failure Reason': failure,
    },
  },
];

export const TASK_METRICS = {
  'Executor Deserialize Time': 11,
  'Executor Run Time': 900,
  'Executor CPU Time': 700e6,
  'Peak Execution Memory': 4096,
  'Result Size': 2000,
  'JVM GC Time': 30,
  'Result Serialization Time': 2,
  'Memory Bytes Spilled': 0,
  'Disk Bytes Spilled': 0,
  'Shuffle Read Metrics': {
    'Fetch Wait Time': 5,
    'Remote Bytes Read': 60,
    'Local Bytes Read': 40,
    'Total Records Read': 7,
  },
  'Shuffle Write Metrics': {
    'Shuffle Bytes Written': 500,
    'Shuffle Write Time': 8e6,
    'Shuffle Records Written': 9,
  },
  'Input Metrics': { 'Bytes Read': 1000, 'Records Read': 10 },
  'Output Metrics': { 'Bytes Written': 0, 'Records Written': 0 },
};

/** A task that succeeded after a second, unless `info` and `more` say otherwise. */
export const taskEnd = (id: number, ms: number, info = {}, more = {}) => ({
  Event: EVENT.taskEnd,
  'Stage ID': 0,
  'Stage Attempt ID': 0,
  'Task End Reason': { Reason: 'Success' },
  'Task Info': {
    'Task ID': id,
    Index: id,
    Attempt: 0,
    'Launch Time': at(ms),
    'Executor ID': '1',
    Host: 'worker-1',
    Speculative: false,
    'Getting Result Time': 0,
    'Finish Time': at(ms + 1000),
    ...info,
  },
  'Task Metrics': TASK_METRICS,
  ...more,
});

const STREAM = { id: 'stream-1', runId: 'stream-run-1', name: 'clicks' };

export const streamProgress = (batchId: number, ms: number, more = {}) => ({
  Event: EVENT.streamProgress,
  progress: {
    ...STREAM,
    timestamp: new Date(at(ms)).toISOString(),
    batchId,
    durationMs: { triggerExecution: 900, addBatch: 800, walCommit: 40 },
    eventTime: { watermark: '1999-09-09T09:09:09.000Z' },
    stateOperators: [
      { numRowsTotal: 300, numRowsUpdated: 20, memoryUsedBytes: 9000, numStateStoreInstances: 200 },
    ],
    sources: [
      {
        description: 'KafkaV2[Subscribe[private-topic]]',
        endOffset: '{"private-topic":{"0":77}}',
        numInputRows: 100,
        inputRowsPerSecond: 'NaN',
        processedRowsPerSecond: 110.5,
        metrics: { maxOffsetsBehindLatest: '4000' },
      },
      { numInputRows: 20, inputRowsPerSecond: 1, processedRowsPerSecond: 22 },
    ],
    sink: { description: 'DeltaSink[s3://private-bucket/clicks]' },
    observedMetrics: { best: { values: ['private-customer'] } },
    ...more,
  },
});

const amount = (Amount: number) => ({ Amount });
const sample = (JVMHeapMemory: number, DirectPoolMemory: number) => ({
  JVMHeapMemory,
  DirectPoolMemory,
  ProcessTreeJVMRSSMemory: 0,
  ProcessTreePythonRSSMemory: 0,
});
const ended = (reason, metrics?) => ({ 'Task End Reason': reason, 'Task Metrics': metrics });

/** Executor 2 is lost with a finished task and a running one. A speculative copy is killed. Then a stream fails. */
export function clusterLog() {
  const inQuery = {
    'spark.sql.execution.id': '0',
    'spark.jobGroup.id': 'nightly',
    'spark.job.description': 'Invoices',
  };
  const inBatch = { 'sql.streaming.queryId': STREAM.id, 'streaming.sql.batchId': '0' };
  const onLost = { 'Executor ID': '2', Host: 'worker-2' };
  const map = stageInfo(0, { rdd: 5, tasks: 3 });
  const [skipped, reduce] = [stageInfo(1, { rdd: 5, tasks: 3 }), stageInfo(2, { rdd: 8, parents: [1] })];
  const killed = { ...TASK_METRICS, 'Executor CPU Time': 0, 'Executor Deserialize Time': 0 };
  return [
    {
      Event: EVENT.resourceProfileAdded,
      'Resource Profile Id': 0,
      'Executor Resource Requests': {
        memory: amount(8192),
        memoryOverhead: amount(1024),
        offHeap: amount(0),
      },
      'Task Resource Requests': { cpus: amount(2) },
    },
    ...applicationStart('4.1.2'),
    executorAdded('1', 2000, { 'Resource Profile Id': 0, 'Request Time': at(100) }),
    executorAdded('2', 3000, { 'Resource Profile Id': 0 }),
    queryStart(0, 4000),
    jobStart(0, 5000, [map], inQuery),
    ...stageRun(
      map,
      [5000, 9000],
      [
        taskEnd(0, 5000, { 'Partition ID': 0 }, { 'Task Executor Metrics': sample(700, 50) }),
        taskEnd(1, 5000, onLost, { 'Task Executor Metrics': sample(0, 0) }),
        taskEnd(1, 5000, onLost, ended({ Reason: 'Resubmitted' })),
        taskEnd(
          2,
          6000,
          onLost,
          ended({ Reason: 'ExecutorLostFailure', 'Loss Reason': 'Node was preempted' }),
        ),
        taskEnd(3, 7000, { Index: 1, Attempt: 1 }, { 'Task Executor Metrics': sample(900, 20) }),
        taskEnd(4, 7000, { Index: 2, Attempt: 1 }),
        taskEnd(
          5,
          7500,
          { Index: 2, Attempt: 2, Speculative: true },
          ended({ Reason: 'TaskKilled', 'Kill Reason': 'another attempt succeeded' }, killed),
        ),
      ],
    ),
    {
      Event: EVENT.executorRemoved,
      Timestamp: at(7000),
      'Executor ID': '2',
      'Removed Reason': 'Node was preempted',
    },
    { Event: EVENT.stageExecutorMetrics, 'Executor ID': 'driver', 'Executor Metrics': sample(300, 10) },
    jobEnd(0, 9000),
    jobStart(1, 9500, [skipped, reduce], inQuery),
    ...stageRun(reduce, [9500, 11_000], [taskEnd(6, 9600, { Index: 0, 'Getting Result Time': at(10_500) })]),
    jobEnd(1, 11_000),
    queryEnd(0, 11_100, { errorMessage: '' }),
    { Event: EVENT.streamStart, ...STREAM, timestamp: new Date(at(12_000)).toISOString() },
    jobStart(2, 12_100, [], inBatch),
    jobEnd(2, 12_200),
    streamProgress(0, 12_000),
    streamProgress(1, 13_000, { durationMs: { triggerExecution: 3, latestOffset: 3 } }),
    { Event: EVENT.streamEnd, ...STREAM, exception: 'java.io.IOException: the sink is gone' },
    applicationEnd(20_000, { ExitCode: 1 }),
  ];
}
