import { EVENT, type ListenerEvent } from '../../spark/events/event-names.js';
import { type MetricName, metricName } from '../metrics.js';
import type { TaskFate } from '../scheduler/worker-pool.js';
import { total } from '../shuffle/map-output.js';
import type { TaskReport } from '../worker.js';
import { EXECUTOR } from './application-events.js';
import { accumulable, type StageRun } from './job-events.js';

export interface TaskRun {
  readonly id: number;
  readonly stage: StageRun;
  readonly index: number;
  readonly attempt: number;
  readonly writesShuffle: boolean;
  readonly launched: number;
}

function taskInfo({ id, stage, index, attempt, launched }: TaskRun, outcome?: TaskFate): object {
  const updates = outcome?.kind === 'done' ? [...outcome.accumulators] : [];
  return {
    'Task ID': id,
    Index: index,
    Attempt: attempt,
    'Partition ID': index,
    'Launch Time': launched,
    ...EXECUTOR,
    Locality: 'PROCESS_LOCAL',
    Speculative: false,
    'Getting Result Time': 0,
    'Finish Time': outcome ? Date.now() : 0,
    Failed: outcome !== undefined && outcome.kind !== 'done' && outcome.kind !== 'killed',
    Killed: outcome?.kind === 'killed',
    Accumulables: updates.map(([accumulator, update]) =>
      accumulable(accumulator, stage.totals.get(accumulator)!, update),
    ),
  };
}

export function taskStart(task: TaskRun): ListenerEvent {
  return {
    Event: EVENT.taskStart,
    'Stage ID': task.stage.id,
    'Stage Attempt ID': 0,
    'Task Info': taskInfo(task),
  };
}

export function taskEnd(task: TaskRun, outcome: TaskFate): ListenerEvent {
  return {
    Event: EVENT.taskEnd,
    'Stage ID': task.stage.id,
    'Stage Attempt ID': 0,
    'Task Type': task.writesShuffle ? 'ShuffleMapTask' : 'ResultTask',
    'Task End Reason': endReason(outcome),
    'Task Info': taskInfo(task, outcome),
    ...(outcome.kind === 'done' && { 'Task Metrics': taskMetrics(task, outcome) }),
  };
}

function endReason(outcome: TaskFate): object {
  if (outcome.kind === 'done') return { Reason: 'Success' };
  if (outcome.kind === 'killed')
    return { Reason: 'TaskKilled', 'Kill Reason': 'Stage cancelled', 'Accumulator Updates': [] };
  if (outcome.kind === 'lost')
    return {
      Reason: 'ExecutorLostFailure',
      'Executor ID': EXECUTOR['Executor ID'],
      'Exit Caused By App': true,
      'Loss Reason': outcome.reason,
    };
  const { name, message } =
    outcome.kind === 'crashed' ? outcome.error : { name: 'SqlError', message: outcome.message };
  return {
    Reason: 'ExceptionFailure',
    'Class Name': name,
    Description: message,
    'Stack Trace': [],
    'Full Stack Trace': `${name}: ${message}`,
    'Accumulator Updates': [],
  };
}

/** Spark's readers expect every field, so what the engine does not measure is 0. */
function taskMetrics({ writesShuffle }: TaskRun, report: TaskReport): object {
  const { accumulators, output } = report;
  const sum = (name: MetricName): number =>
    total([...accumulators].flatMap(([id, value]) => (metricName(id) === name ? value : [])));
  return {
    'Executor Deserialize Time': 0,
    'Executor Deserialize CPU Time': 0,
    'Executor Run Time': report.runMillis,
    'Executor CPU Time': 0,
    'Peak Execution Memory': Math.round(report.peakMemory),
    'Result Size': writesShuffle ? 0 : total(output.blockSizes),
    'JVM GC Time': 0,
    'Result Serialization Time': 0,
    'Memory Bytes Spilled': Math.round(report.memorySpilled),
    'Disk Bytes Spilled': report.diskSpilled,
    'Shuffle Read Metrics': {
      'Remote Blocks Fetched': 0,
      'Local Blocks Fetched': sum('local blocks read'),
      'Fetch Wait Time': 0,
      'Remote Bytes Read': 0,
      'Remote Bytes Read To Disk': 0,
      'Local Bytes Read': sum('local bytes read'),
      'Total Records Read': sum('records read'),
    },
    'Shuffle Write Metrics': {
      'Shuffle Bytes Written': sum('shuffle bytes written'),
      'Shuffle Write Time': sum('shuffle write time'),
      'Shuffle Records Written': sum('shuffle records written'),
    },
    'Input Metrics': { 'Bytes Read': report.inputBytes, 'Records Read': report.inputRecords },
    'Output Metrics': { 'Bytes Written': report.outputBytes, 'Records Written': report.outputRecords },
    'Updated Blocks': [],
  };
}
