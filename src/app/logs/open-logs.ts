/** Loads little, so that a command can start reading logs before it has loaded the rules and opened the history. */
import type { EventLog } from '../../listener/log/find.js';
import { logsUnder, type LogObserver } from './each-log.js';
import { ReadAhead } from './read-ahead.js';

export interface OpenLogs {
  readonly logs: readonly EventLog[];
  /** Already reading the local logs, if they are large enough to be worth a thread. */
  readonly ahead: ReadAhead | undefined;
}

export async function withOpenLogs<T>(
  paths: readonly string[],
  observer: LogObserver,
  use: (open: OpenLogs) => Promise<T>,
): Promise<T> {
  const logs = await logsUnder(paths, observer);
  const ahead = await ReadAhead.ifWorthwhile(logs);
  return use({ logs, ahead }).finally(() => ahead?.close());
}
