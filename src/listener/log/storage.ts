import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { MIB } from '../../base/byte-size.js';

export interface PartState {
  readonly size: number;
  readonly modifiedAt: number;
  /** Changes when the contents do. */
  readonly version: string;
}

/** Where a log's parts are kept. */
export interface Storage {
  /** Whether reading is slow or paid for, so that it is worth remembering what has been read. */
  readonly isRemote: boolean;
  stateOf(part: string): Promise<PartState>;
  bytesOf(part: string, from: number): AsyncIterable<Buffer>;
}

export const DISK: Storage = {
  isRemote: false,
  async stateOf(part) {
    const { size, mtimeMs } = await stat(part);
    return { size, modifiedAt: mtimeMs, version: `${size} ${mtimeMs}` };
  },
  // A pipe can be read only without a position.
  bytesOf: (part, from) => createReadStream(part, { start: from || undefined, highWaterMark: MIB }),
};

/** Wraps a storage, and reports the total bytes read from it so far. */
export function counting(storage: Storage, onRead: (bytes: number) => unknown): Storage {
  let bytes = 0;
  return {
    isRemote: storage.isRemote,
    stateOf: (part) => storage.stateOf(part),
    async *bytesOf(part, from) {
      for await (const chunk of storage.bytesOf(part, from)) {
        yield chunk;
        onRead((bytes += chunk.length));
      }
    },
  };
}
