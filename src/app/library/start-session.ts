import type { EventTap, LibrarySession } from '../../engine/index.js';
import { EventLogWriter } from '../../listener/log/writer.js';
import { RunStamper } from '../../listener/run-stamper.js';

export interface SessionOptions {
  /** Names the job in the history and in alerts. By default `shufflewatch`. */
  readonly appName?: string;
  /** Spark's settings, by their full names. */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
  /** A folder in which to save the session's events, redacted, for `shufflewatch analyze` or Spark's History Server. */
  readonly eventLog?: string;
}

/** Loads the bundled engine and starts an application on it. Worker threads start with the first action. */
export async function startSession(options: SessionOptions = {}): Promise<LibrarySession> {
  const { appName = 'shufflewatch', settings = {}, eventLog } = options;
  const { LibrarySession } = await import('../../engine/index.js');
  const properties = Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, String(value)]));
  return new LibrarySession(
    appName,
    properties,
    eventLog === undefined ? undefined : logTap(appName, eventLog),
  );
}

function logTap(appName: string, folder: string): EventTap {
  const [stamper, writer] = [new RunStamper(appName), new EventLogWriter(folder)];
  return {
    write: (event) => {
      writer.write(stamper.push(event));
    },
    close: () => void writer.close(),
  };
}
