import { constants, copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isFileError } from '../../base/file-error.js';
import { messageOf, UserError } from '../../base/user-error.js';
import type { Envelope } from '../../listener/envelope.js';
import { EventLogWriter } from '../../listener/log/writer.js';

/**
 * Copies a job's events to a temporary log, in case Kafka does not receive them. It keeps all the events, since the run
 * is identified by the log's start. If the disk fails, the copy is lost but the job goes on.
 */
export class SafetyCopy {
  #folder: string | undefined;
  #writer: EventLogWriter | undefined;
  #fault: string | undefined;

  write(envelopes: readonly Envelope[]): void {
    if (this.#fault) return;
    this.#attempt(() => {
      this.#folder ??= mkdtempSync(join(tmpdir(), 'shufflewatch-'));
      this.#writer ??= new EventLogWriter(this.#folder);
      this.#writer.write(envelopes);
    });
  }

  /** Moves the log into a folder. If that fails, the log stays in the temporary folder. */
  keepIn(folder: string): { path: string } | { fault: string } {
    const written = this.#attempt(() => this.#writer?.close());
    if (!written || this.#fault) {
      this.discard();
      return { fault: this.#fault ?? 'There were no events.' };
    }
    const moved = this.#attempt(() => {
      const path = join(folder, basename(written));
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      copyFileSync(written, path, constants.COPYFILE_EXCL);
      return path;
    });
    if (moved) this.discard();
    return { path: moved ?? written };
  }

  discard(): void {
    this.#attempt(() => this.#writer?.close());
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  #attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof UserError || isFileError(error))) throw error;
      this.#fault = messageOf(error);
      return undefined;
    }
  }
}
