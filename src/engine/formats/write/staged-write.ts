/** Tasks write to a hidden folder beside the output. Their files become visible only at the final commit. */
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { syncFolder } from '../../../base/durable-files.js';
import { filesUnder } from '../../../base/real-paths.js';
import type { Value } from '../../data-type.js';
import type { DefinitionChange, Moves } from '../commit/journal.js';
import { Staging } from '../commit/staging.js';
import { SUCCESS } from '../job-files.js';
import { ConsistentListing } from '../listing/consistent-listing.js';
import { existingSpellings, partitionFolder } from '../listing/partitions.js';
import { fileError } from '../open-file.js';
import { localPath } from '../read/open-table.js';
import type { Layout, WriteTarget } from '../table.js';
import { OutputState } from './output-state.js';
import { checkEmpty, checkFolder, checkLayout } from './write-checks.js';

/** `create` replaces nothing: it fails unless the location is absent or empty. */
export type WriteMode = 'create' | 'overwrite' | 'append' | 'overwritePartitions';

/** What one write added. */
export interface Written {
  readonly files: number;
  readonly bytes: number;
  /** The partition folders that got files. */
  readonly folders: number;
}

export class StagedWrite {
  readonly target: WriteTarget;
  private readonly output: string;
  private readonly staging: Staging;
  /** The subfolder that an overwrite replaces. */
  private readonly scope: string;

  /** `scope` holds values of the leading partition columns. */
  constructor(
    location: string,
    private readonly layout: Layout,
    private readonly mode: WriteMode,
    scope: readonly Value[] = [],
  ) {
    checkLayout(layout);
    const { format, options, dataColumns, partitionColumns } = layout;
    const path = localPath(location);
    this.scope = partitionFolder(partitionColumns, scope);
    try {
      this.output = new ConsistentListing().enter(path);
      checkFolder(path);
      // The commit checks this again. Checking here avoids running the tasks of a write that will be refused.
      if (mode === 'overwrite') new OutputState(this.output).checkRemovable(this.existing([this.scope]));
      this.staging = new Staging(this.output);
    } catch (error) {
      throw fileError('write', path, error);
    }
    const folder = join(this.staging.folder, this.staging.id);
    this.target = { format, options, dataColumns, partitionColumns, folder };
  }

  commit(definition?: DefinitionChange): Written {
    try {
      const files = this.gather();
      const bytes = files.reduce((sum, file) => sum + statSync(join(this.staging.tree, file)).size, 0);
      const folders = [...new Set(files.map(dirname))];
      this.staging.commit(() => this.plan(folders), definition);
      return { files: files.length, bytes, folders: folders.filter((folder) => folder !== '.').length };
    } catch (error) {
      this.abort();
      throw fileError('write', this.output, error);
    }
  }

  abort(): void {
    this.staging.abort();
  }

  private plan(folders: readonly string[]): Moves {
    const state = new OutputState(this.output);
    // Another write may have filled the output while the tasks ran.
    if (this.mode === 'create') checkEmpty(this.output);
    const replaced = { create: ['.'], append: [], overwrite: [this.scope], overwritePartitions: folders };
    const moves = state.movesFor(this.staging.tree, this.existing(replaced[this.mode]));
    // A folder that other users could not access keeps those permissions.
    for (const path of moves.removed) {
      const successor = join(this.staging.tree, path);
      if (path !== SUCCESS && existsSync(successor))
        chmodSync(successor, statSync(join(this.output, path)).mode);
    }
    return moves;
  }

  /** The output's folders that hold these partitions. */
  private existing(partitions: readonly string[]): string[] {
    if (!existsSync(this.output)) return [];
    return partitions.flatMap(existingSpellings(this.output, this.layout.partitionColumns));
  }

  /** Joins the tasks' folders into one tree on the disk, and returns the paths of the files within it. */
  private gather(): string[] {
    const { tree } = this.staging;
    const tasks = existsSync(this.target.folder) ? readdirSync(this.target.folder) : [];
    const folders = new Set(['.']);
    const files = tasks.flatMap((task) => {
      const root = join(this.target.folder, task);
      return filesUnder(root).map((path) => {
        const file = relative(root, path);
        mkdirSync(dirname(join(tree, file)), { recursive: true });
        renameSync(path, join(tree, file));
        for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
        return file;
      });
    });
    writeFileSync(join(tree, SUCCESS), '', { flush: true });
    for (const folder of folders) syncFolder(join(tree, folder));
    return files;
  }
}
