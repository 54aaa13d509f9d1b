/** The executors that the text of an error names. */

export interface ExecutorAddress {
  readonly id: string;
  readonly host: string;
}

/** Spark 3.1 and later write `(TID 7) (host executor 3)`, and earlier ones `(TID 7, host, executor 3)`. */
const LOST_TASK =
  /Lost task [\d.]+ in stage [\d.]+ \(TID \d+(?:\) \(|, )([^\s,()]{1,255}),? executor ([\w-]{1,100})\)/;

/** Where the task ran for whose failure Spark gave up on a stage. */
export function lastAttemptOf(error: string): ExecutorAddress | undefined {
  const [, host, id] = LOST_TASK.exec(error) ?? [];
  return id && host ? { id, host } : undefined;
}

/** The message of a failed fetch often names only a file. Its event says whose file that was. */
export const withFetchSource = (error: string, { id, host }: ExecutorAddress): string =>
  `${error.trimEnd()}\nThe fetch was from executor ${id} on ${host}`;

const FETCH_SOURCE = /\nThe fetch was from executor (\S+) on (\S+)$/;

export function fetchSourceOf(error: string): ExecutorAddress | undefined {
  const [, id, host] = FETCH_SOURCE.exec(error) ?? [];
  return id && host ? { id, host } : undefined;
}
