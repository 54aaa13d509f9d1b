import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeFolders } from '../../../base/durable-files.js';
import { type FileLock, takeLock } from '../../file-lock.js';
import { Commit, type DefinitionChange, type Moves, NEW } from './journal.js';
import { OWNER, WriteFolder } from './write-folder.js';

/** One write's staging folder, from which the write changes its output atomically. */
export class Staging {
  readonly id = randomUUID();
  readonly folder: string;
  /** What the commit adds, laid out as it will be in the output. */
  readonly tree: string;
  private readonly writeFolder: WriteFolder;
  private readonly madeParents: readonly string[];
  private readonly owner: FileLock;

  constructor(private readonly output: string) {
    this.writeFolder = new WriteFolder(output);
    this.folder = join(this.writeFolder.path, this.id);
    this.tree = join(this.folder, NEW);
    this.madeParents = makeFolders(dirname(output));
    this.owner = this.writeFolder.exclusively(() => {
      mkdirSync(this.tree, { recursive: true });
      const lock = takeLock(join(this.folder, OWNER));
      if (typeof lock === 'string') throw this.lost();
      return lock;
    });
  }

  /** `plan` runs under the output's lock, so what it finds stays true. It may throw to refuse the commit. */
  commit(plan: () => Moves, definition?: DefinitionChange): void {
    this.writeFolder.exclusively(() => {
      // Tasks recreate their folders, so without this check a deleted staging folder could lose some of their files
      // unnoticed.
      if (!existsSync(join(this.folder, OWNER))) throw this.lost();
      Commit.run(this.output, this.folder, plan(), definition);
      this.owner.release();
    });
  }

  /** Discards whatever was not committed. */
  abort(): void {
    this.owner.release();
    this.writeFolder.tidy();
    try {
      for (const folder of this.madeParents) rmdirSync(folder);
    } catch {
      // Something else is in the folder by now.
    }
  }

  private lost(): Error {
    return new Error(`${this.folder} was deleted while the write ran`);
  }
}
