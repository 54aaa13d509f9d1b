import { closeSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, isFileError } from '../../base/file-error.js';
import { UserError } from '../../base/user-error.js';
import type { Envelope } from '../envelope.js';

const IN_PROGRESS = '.inprogress';

/** Saves one run as an uncompressed event log, named as Spark's History Server expects. Only its owner may read it. */
export class EventLogWriter {
  #file: { readonly path: string; readonly descriptor: number } | undefined;

  /** Makes the folder at once, so that a bad path is reported before the job runs. */
  constructor(private readonly dir: string) {
    this.#reportingFileErrors(() => mkdirSync(dir, { recursive: true, mode: 0o700 }));
  }

  /** Writes without buffering, so that a killed job leaves every event that it emitted. */
  write(envelopes: readonly Envelope[]): void {
    const [first] = envelopes;
    if (!first) return;
    this.#reportingFileErrors(() => {
      if (!this.#file) {
        const path = join(this.dir, fileNameOf(first.appId));
        this.#file = { path, descriptor: openSync(path + IN_PROGRESS, 'w', 0o600) };
      }
      writeFileSync(this.#file.descriptor, envelopes.map((envelope) => `${envelope.json()}\n`).join(''));
    });
  }

  /** Returns the finished log's path, unless nothing was written. */
  close(): string | undefined {
    if (!this.#file) return undefined;
    const { path, descriptor } = this.#file;
    this.#file = undefined;
    this.#reportingFileErrors(() => {
      closeSync(descriptor);
      renameSync(path + IN_PROGRESS, path);
    });
    return path;
  }

  #reportingFileErrors(action: () => unknown): void {
    try {
      action();
    } catch (error) {
      if (!isFileError(error)) throw error;
      throw new UserError(`Cannot write an event log in ${this.dir}: ${causeOf(error)}.`);
    }
  }
}

function fileNameOf(appId: string): string {
  return appId
    .replace(/[ :/\\]/g, '-')
    .replace(/[.${}'"]/g, '_')
    .toLowerCase();
}
