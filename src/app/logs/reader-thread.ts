/** The entry point of the thread that `ReadAhead` starts. */
import { parentPort, workerData } from 'node:worker_threads';
import { MIB } from '../../base/byte-size.js';
import { UserError } from '../../base/user-error.js';
import { counting, DISK } from '../../listener/log/storage.js';
import { parcelsOf } from './log-parcels.js';
import type { ReaderTask, ReaderMessage } from './read-ahead.js';

const MOST_WAITING_CHARACTERS = 16 * MIB;

const { layouts, waiting } = workerData as ReaderTask;

/** Posts JSON, which is quicker to read than a structured clone and allows plans of any depth. */
function post(message: ReaderMessage): void {
  for (let now; (now = Atomics.load(waiting, 0)) > MOST_WAITING_CHARACTERS;) Atomics.wait(waiting, 0, now);
  const text = JSON.stringify(message);
  Atomics.add(waiting, 0, text.length);
  parentPort?.postMessage(text);
}

for (const layout of layouts) {
  let bytesRead = 0;
  const storage = counting(DISK, (bytes) => (bytesRead = bytes));
  try {
    for await (const parcel of parcelsOf({ ...layout, storage })) post({ kind: 'parcel', parcel, bytesRead });
    post({ kind: 'end' });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    post({ kind: 'unreadable', message: error.message });
  }
}
