/**
 * The hidden folder beside an output in which writes to it are prepared. Its name follows from the output's,
 * so a reader finds it without a search. It exists only while a write is under way, or was killed.
 *
 *     .orders.shufflewatch-write/
 *       lock            held to commit, to recover, and to add or delete a staging folder
 *       journal.json    there from before a commit's first rename until after its last
 *       ID/             one write's staging folder
 *         owner         locked for as long as that write is alive
 *         new/  old/    what its commit adds, and what it has removed
 */
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { draftOf } from '../../../base/durable-files.js';
import { hasCode } from '../../../base/file-error.js';
import { isLink, isPresent } from '../../../base/real-paths.js';
import { type FileLock, identityOf, isLocked, takeLock } from '../../file-lock.js';
import { UUID } from '../job-files.js';
import { Commit, JOURNAL } from './journal.js';

export const OWNER = 'owner';
const STAGING_NAME = new RegExp(`^${UUID}$`);
const WAIT_SECONDS = 60;

/** The name of the output that an entry of a folder belongs to, if it is a write folder. */
export const outputNameOf = (name: string): string | undefined =>
  /^\.(.+)\.shufflewatch-write$/s.exec(name)?.[1];

export class WriteFolder {
  readonly path: string;
  private readonly lockFile: string;

  /** No parent folder of `output` may be a link. */
  constructor(readonly output: string) {
    this.path = join(dirname(output), `.${basename(output)}.shufflewatch-write`);
    this.lockFile = join(this.path, 'lock');
  }

  hasJournal(): boolean {
    return existsSync(this.path) && isPresent(join(this.path, JOURNAL));
  }

  /** Returns once the output is consistent: it waits for a running commit, and ends the commit of a dead process. */
  settle(): void {
    if (!existsSync(this.path)) return;
    if (!this.hasJournal()) {
      this.tidy(0);
      return;
    }
    try {
      this.exclusively(() => undefined);
    } catch (error) {
      if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS')) throw error;
      // One commit may follow another, so a journal belongs to a dead process only if it is the same file before and
      // after the lock check.
      const journal = identityOf(join(this.path, JOURNAL));
      if (isLocked(this.lockFile, WAIT_SECONDS * 1000)) throw this.busy();
      if (journal !== undefined && identityOf(join(this.path, JOURNAL)) === journal)
        throw new Error(
          `a write to ${this.output} was interrupted, and undoing it needs permission to write there and in ${this.path}. Any read by a user who has that permission repairs it`,
          { cause: error },
        );
    }
  }

  /** Runs `work` on a consistent output, while no other process can commit to it. */
  exclusively<T>(work: () => T, waitSeconds = WAIT_SECONDS): T {
    const lock = this.lock(waitSeconds);
    try {
      Commit.recover(this.output, this.path);
      return work();
    } finally {
      this.leave(lock);
    }
  }

  /**
   * Deletes what finished writes have left, if it can. Leftovers do no harm, and the next reader or writer tries
   * again.
   */
  tidy(waitSeconds = WAIT_SECONDS): void {
    try {
      if (existsSync(this.path)) this.exclusively(() => undefined, waitSeconds);
    } catch {
      // The folder is in use, or belongs to another user.
    }
  }

  private lock(waitSeconds: number): FileLock {
    for (;;) {
      try {
        mkdirSync(this.path);
      } catch (error) {
        if (!hasCode(error, 'EEXIST')) throw error;
      }
      const lock = takeLock(this.lockFile, waitSeconds * 1000);
      if (lock === 'busy') throw this.busy();
      if (lock !== 'deleted') return lock;
      if (isLink(this.path)) throw new Error(`${this.path} is a link, and must be a folder`);
    }
  }

  private busy(): Error {
    return new Error(
      `another process has been committing to ${this.output} for over ${WAIT_SECONDS} seconds`,
    );
  }

  /** Deletes the staging folders of finished writes, and this folder too once it is empty. */
  private leave(lock: FileLock): void {
    try {
      if (this.hasJournal()) return;
      const stagings = readdirSync(this.path).filter((name) => STAGING_NAME.test(name));
      const ended = stagings.filter((name) => !isLocked(join(this.path, name, OWNER)));
      for (const name of [...ended, draftOf(JOURNAL)])
        rmSync(join(this.path, name), { recursive: true, force: true, maxRetries: 3 });
      if (ended.length < stagings.length) return;
      rmSync(this.lockFile);
      // NFS keeps a deleted file in its folder for as long as it is open.
      lock.release();
      rmdirSync(this.path);
    } catch {
      // A failure to delete must not make a successful commit look failed.
    } finally {
      lock.release();
    }
  }
}
