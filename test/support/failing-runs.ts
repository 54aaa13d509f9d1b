/** Made-up logs of runs in which things fail. */
import { EVENT } from '../../src/spark/events/event-names.js';
import {
  applicationEnd,
  applicationStart,
  executorAdded,
  jobEnd,
  jobStart,
  queryEnd,
  queryStart,
  stageInfo,
  stageRun,
  START,
  taskEnd,
} from './made-up-log.js';

export const on = (id: string) => ({ 'Executor ID': id, Host: `worker-${id}` });
export const endedBy = (reason) => ({ 'Task End Reason': reason });

export const executorRemoved = (id: string, ms: number, reason: string) => ({
  Event: EVENT.executorRemoved,
  Timestamp: START + ms,
  'Executor ID': id,
  'Removed Reason': reason,
});

export const pythonError = (message: string, line = 35) =>
  `Traceback (most recent call last):\n  File "/jobs/etl.py", line ${line}, in parse_age\n    return int(text)\n${message}\n`;

const PYTHON = 'org.apache.spark.api.python.PythonException';

/** A query of two seconds. With a Python traceback, its task raises that twice on executor 2, and Spark gives up. */
export function queryRaising(id: number, traceback?: string) {
  const [from, info] = [1000 + id * 2000, stageInfo(id)];
  const raised = endedBy({ Reason: 'ExceptionFailure', 'Class Name': PYTHON, Description: traceback });
  const tasks = traceback
    ? [0, 1].map((Attempt) =>
        taskEnd(2 * id + Attempt, from + Attempt, { Index: 0, Attempt, ...on('2') }, raised),
      )
    : [taskEnd(2 * id, from, { Index: 0 })];
  const error =
    traceback &&
    `Job aborted due to stage failure: Task 0 in stage ${id}.0 failed 2 times, most recent failure: Lost task 0.1 in stage ${id}.0 (TID ${2 * id + 1}) (worker-2 executor 2): ${PYTHON}: ${traceback}`;
  return [
    queryStart(id, from),
    jobStart(id, from, [info], { 'spark.sql.execution.id': String(id) }),
    ...stageRun(info, [from, from + 1100], tasks, error),
    jobEnd(id, from + 1100, error),
    queryEnd(id, from + 1200, { errorMessage: error ?? '' }),
  ];
}

/** One query for each entry. Those with a traceback fail. */
export const runOfQueries = (tracebacks: readonly (string | undefined)[]) => [
  ...applicationStart('3.5.5'),
  ...['1', '2'].map((id) => executorAdded(id, 0)),
  ...tracebacks.flatMap((traceback, id) => queryRaising(id, traceback)),
  applicationEnd(2000 + tracebacks.length * 2000),
];

/**
 * A YARN application is killed. Executors 1 and 2 go first, with three finished tasks and a running one. Two fetches
 * from executor 1 fail on executor 3, and the shut-down cancels the job. Executor 4 had been released before.
 */
export function killedOnYarn() {
  const info = stageInfo(0, { tasks: 8 });
  const fetchError = (file: number) =>
    `org.apache.spark.shuffle.FetchFailedException: /disk0/shuffle_${file}.index\nCaused by: java.nio.file.NoSuchFileException: /disk0/shuffle_${file}.index`;
  const finished = ['1', '1', '2'].map((executor, id) => taskEnd(id, 2000, on(executor)));
  const tasks = [
    ...finished,
    taskEnd(
      3,
      3000,
      on('2'),
      endedBy({ Reason: 'ExecutorLostFailure', 'Loss Reason': 'Executor Process Lost' }),
    ),
    ...finished.map((task) => ({ ...task, ...endedBy({ Reason: 'Resubmitted' }) })),
    ...[4, 5].map((id) =>
      taskEnd(
        id,
        3200,
        on('3'),
        endedBy({ Reason: 'FetchFailed', Message: fetchError(id), 'Block Manager Address': on('1') }),
      ),
    ),
    taskEnd(6, 3200, on('3'), endedBy({ Reason: 'TaskKilled', 'Kill Reason': 'Stage cancelled' })),
  ];
  return [
    ...applicationStart('3.1.1'),
    ...['1', '2', '3', '4'].map((id) => executorAdded(id, 0)),
    executorRemoved('4', 500, 'Executor killed by driver.'),
    queryStart(0, 1000),
    jobStart(0, 2000, [info], { 'spark.sql.execution.id': '0' }),
    executorRemoved('2', 4000, 'Executor Process Lost'),
    executorRemoved('1', 4100, 'Executor Process Lost'),
    ...stageRun(info, [2000, 4200], tasks, fetchError(4)),
    applicationEnd(4300),
    jobEnd(0, 4350, 'Job 0 cancelled because SparkContext was shut down'),
    queryEnd(0, 4400),
  ];
}
