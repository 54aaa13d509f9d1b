import { createHash } from 'node:crypto';
import { causeOf, isFileError } from '../../base/file-error.js';
import { sum } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import type { EventLog } from './layouts.js';

export interface LogState {
  /** The size of each part. */
  readonly sizes: readonly number[];
  readonly modifiedAt: number;
  /** Changes when any part does. */
  readonly version: string;
}

/** A log's sizes and version, which are known without reading it. */
export async function stateOf({ path, parts, storage }: EventLog): Promise<LogState> {
  const states = await Promise.all(parts.map((part) => storage.stateOf(part))).catch((error: unknown) => {
    throw isFileError(error)
      ? new UserError(`Cannot read ${path}: ${causeOf(error)}.`, { cause: error })
      : error;
  });
  return {
    sizes: states.map(({ size }) => size),
    modifiedAt: Math.max(...states.map(({ modifiedAt }) => modifiedAt)),
    version: createHash('sha1')
      .update(states.map(({ version }) => version).join())
      .digest('base64'),
  };
}

/** The log's size, or zero if a part cannot be examined. Reading the log then reports the cause. */
export function bytesIn(log: EventLog): Promise<number> {
  return stateOf(log).then(
    ({ sizes }) => sum(sizes),
    () => 0,
  );
}
