import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isPresent, overlaps, realPath } from '../../../base/real-paths.js';
import type { Moves } from '../commit/journal.js';
import { outputNameOf } from '../commit/write-folder.js';
import { checkDeletable, checkEntryDeletable, SUCCESS } from '../job-files.js';
import { ConsistentListing } from '../listing/consistent-listing.js';
import { isHidden } from '../listing/list-files.js';
import { isStreamOutput } from '../listing/stream-log.js';

/**
 * An output as a write finds it after interrupted writes are recovered: what may be removed, and where new files go.
 */
export class OutputState {
  /** Folders within it that are the outputs of other live writes. */
  private readonly busy: string[] = [];
  private readonly exists: boolean;

  constructor(private readonly output: string) {
    const listing = new ConsistentListing();
    const visit = (folder: string): void => {
      if (isStreamOutput(folder))
        throw new Error(`${folder} is a Spark stream's output, where only the files in its log are read`);
      for (const entry of listing.entriesOf(folder)) {
        const name = outputNameOf(entry.name);
        if (name !== undefined) this.busy.push(join(folder, name));
        else if (entry.isDirectory() && !isHidden(entry.name)) visit(join(folder, entry.name));
      }
    };
    this.exists = existsSync(listing.enter(output));
    if (this.exists) visit(output);
  }

  /** Paths are relative to the output. */
  checkRemovable(paths: readonly string[]): void {
    for (const path of paths) {
      const full = join(this.output, path);
      this.checkIdle(full);
      this.checkFolder(dirname(full));
      if (path === '.') checkDeletable(full);
      else checkEntryDeletable(full);
    }
  }

  /** `replaced` are the existing folders to remove. All other folders stay, and receive the files of `tree`. */
  movesFor(tree: string, replaced: readonly string[]): Moves {
    if (!this.exists) return { removed: [], added: ['.'] };
    const hasMarker = !replaced.includes('.') && isPresent(join(this.output, SUCCESS));
    const removed = hasMarker ? [SUCCESS, ...replaced] : replaced;
    this.checkRemovable(removed);
    if (removed.includes('.')) return { removed, added: ['.'] };

    const leaving = new Set(removed);
    const addedTo = (folder: string): string[] => {
      this.checkFolder(join(this.output, folder));
      const present = new Set(readdirSync(join(this.output, folder)));
      return readdirSync(join(tree, folder)).flatMap((name) => {
        const path = join(folder, name);
        if (path === SUCCESS) return [];
        this.checkIdle(join(this.output, path));
        return present.has(name) && !leaving.has(path) ? addedTo(path) : [path];
      });
    };
    // Other programs take the marker to mean that the folder is complete.
    return { removed, added: [...addedTo('.'), SUCCESS] };
  }

  private checkIdle(path: string): void {
    const other = this.busy.find((folder) => overlaps(folder, path));
    if (other !== undefined) throw new Error(`another write to ${other} is under way`);
  }

  private checkFolder(path: string): void {
    if (realPath(path) !== path)
      throw new Error(`${path} is reached through a link, and a write changes nothing outside its output`);
    if (!lstatSync(path).isDirectory())
      throw new Error(`${path} is a file, where a partition's folder belongs`);
  }
}
