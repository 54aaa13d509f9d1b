import { findLogs, type EventLog } from '../listener/log/find.js';
import { UserError } from '../model/user-error.js';

/** Thrown from `use` to stop at once: the fault is not in that log, and the next would meet it too. */
export class FatalError extends UserError {}

/** Visits every log under the paths. One that cannot be read is reported, and does not stop the others. */
export async function forEachLog(
  paths: readonly string[],
  use: (log: EventLog) => Promise<void>,
  onUnreadable: (error: UserError) => void,
): Promise<void> {
  const report = (error: unknown): [] => {
    if (!(error instanceof UserError) || error instanceof FatalError) throw error;
    onUnreadable(error);
    return [];
  };
  for (const path of paths) {
    for (const log of await findLogs(path).catch(report)) await use(log).catch(report);
  }
}
