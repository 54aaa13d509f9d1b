import type { LogObserver } from '../../app/logs/each-log.js';
import { ProgressLine, readProgressText } from '../../report/terminal/progress.js';
import { fail, showsProgress } from '../output.js';

/** Reports the logs that cannot be read, and on a terminal shows the progress of the others. */
export async function readingLogs<T>(read: (observer: LogObserver) => Promise<T>): Promise<T> {
  const line = showsProgress() ? new ProgressLine(process.stderr) : undefined;
  try {
    return await read({
      onUnreadable({ message }) {
        line?.erase();
        fail(message);
      },
      onProgress:
        line &&
        ((progress) => {
          line.show(() => readProgressText(progress));
        }),
    });
  } finally {
    line?.erase();
  }
}
