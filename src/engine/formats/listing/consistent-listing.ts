/**
 * Lists folders that other processes may be writing. Any folder on the path could be an output, so its pending commit
 * is ended before the folder is used. A reader may lack the permission to lock, so it takes no lock: it checks
 * afterwards whether a commit happened in between, and if so lists again.
 */
import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isLink, realPath } from '../../../base/real-paths.js';
import { identityOf } from '../../file-lock.js';
import { outputNameOf, WriteFolder } from '../commit/write-folder.js';
import { SUCCESS } from '../job-files.js';
import { refuseLoggedTable } from './logged-tables.js';

const MAX_ATTEMPTS = 100;

export class ConsistentListing {
  private readonly realPaths = new Map<string, string>();
  private readonly versions = new Map<string, string | undefined>();

  /** Returns the result of a run of `look` during which no commit happened. */
  static betweenCommits<T>(look: (listing: ConsistentListing) => T): T {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const listing = new ConsistentListing();
      try {
        const found = look(listing);
        if (listing.isCurrent()) return found;
      } catch (error) {
        if (listing.isCurrent()) throw error;
      }
    }
    throw new Error(`other writes changed it during each of ${MAX_ATTEMPTS} attempts to list its files`);
  }

  /**
   * Ends any pending commit to a path or its parents, and returns the real path. Refuses a path inside a Delta,
   * Iceberg or Hudi table.
   */
  enter(path: string): string {
    const parent = dirname(path);
    if (parent === path) return path;
    const real = this.realPaths.get(path) ?? this.enterChild(join(this.enter(parent), basename(path)));
    this.realPaths.set(path, real);
    return real;
  }

  /** A folder's entries, sorted by name. An output that an interrupted commit had moved aside is restored first. */
  entriesOf(folder: string): Dirent[] {
    const real = this.enter(folder);
    const read = (): Dirent[] => readdirSync(real, { withFileTypes: true });
    const entries = read();
    const outputs = entries.flatMap(({ name }) => outputNameOf(name) ?? []);
    for (const name of outputs) this.watch(join(real, name));
    return (outputs.length > 0 ? read() : entries).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  private enterChild(path: string): string {
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile()) return path;
    this.watch(path);
    if (isLink(path)) return this.enter(realPath(path));
    refuseLoggedTable(path);
    return path;
  }

  private watch(output: string): void {
    if (this.versions.has(output)) return;
    new WriteFolder(output).settle();
    this.versions.set(output, versionOf(output));
  }

  private isCurrent(): boolean {
    return [...this.versions].every(
      ([output, version]) => !new WriteFolder(output).hasJournal() && versionOf(output) === version,
    );
  }
}

/** Every commit of files ends by putting a new `_SUCCESS` in place. */
function versionOf(output: string): string | undefined {
  const marker = join(output, SUCCESS);
  return existsSync(marker) ? identityOf(marker) : undefined;
}
