import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { SqlError } from '../../spark/sql/sql-error.js';
import type { ReusedBuffer } from '../columns/reused-buffer.js';

/** A data file that is open for reading. */
export class OpenFile {
  private readonly descriptor: number;
  readonly size: number;
  /** Changes whenever the file changes. */
  readonly version: string;

  constructor(
    readonly path: string,
    private readonly onRead: (bytes: number) => void = () => undefined,
  ) {
    this.descriptor = openSync(path, 'r');
    const { size, ino, ctimeMs } = fstatSync(this.descriptor);
    this.size = size;
    this.version = `${path} ${ino} ${size} ${ctimeMs}`;
  }

  read(start: number, length: number, space?: ReusedBuffer): Buffer {
    if (!(start >= 0 && length >= 0 && start + length <= this.size)) throw new Error('it is cut short');
    const bytes = space?.take(length) ?? Buffer.allocUnsafeSlow(length);
    for (let at = 0; at < length;) {
      const count = readSync(this.descriptor, bytes, at, Math.min(length - at, 2 ** 30), start + at);
      if (count === 0) throw new Error('it is cut short');
      at += count;
    }
    this.onRead(length);
    return bytes;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** Adds the file's path to any error that occurs while the file is read. */
export function* readFrom<T>(
  path: string,
  read: (file: OpenFile) => Iterable<T>,
  onRead?: (bytes: number) => void,
): Generator<T> {
  let file: OpenFile | undefined;
  try {
    file = new OpenFile(path, onRead);
    yield* read(file);
  } catch (error) {
    throw fileError('read', path, error);
  } finally {
    file?.close();
  }
}

export function inspect<T>(path: string, look: (file: OpenFile) => T): T {
  const [found] = readFrom(path, (file) => [look(file)]);
  return found!;
}

export function fileError(verb: 'read' | 'write' | 'drop', path: string, error: unknown): SqlError {
  const message = error instanceof Error ? error.message : String(error);
  // Node words a system error as "ENOENT: no such file or directory, open 'path'".
  return new SqlError(`Cannot ${verb} ${path}: ${/^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message}`);
}
