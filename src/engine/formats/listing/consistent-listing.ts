/**
 * A look at folders that others may be writing. Any folder on the way could be an output, so each is settled
 * before it is used. A reader takes no lock, which it might not be allowed to: it asks afterwards whether a
 * commit came in between, and then looks again.
 */
import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { identityOf } from '../../file-lock.js';
import { outputNameOf, WriteFolder } from '../commit/write-folder.js';
import { SUCCESS } from '../job-files.js';
import { refuseLoggedTable } from './logged-tables.js';
import { isLink, realPath } from '../../../base/real-paths.js';

const MAX_ATTEMPTS = 100;

export class Survey {
  private readonly realPaths = new Map<string, string>();
  private readonly versions = new Map<string, string | undefined>();

  /** Gives what `look` finds between two commits. */
  static steady<T>(look: (survey: Survey) => T): T {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const survey = new Survey();
      try {
        const found = look(survey);
        if (survey.isCurrent()) return found;
      } catch (error) {
        if (survey.isCurrent()) throw error;
      }
    }
    throw new Error(`other writes changed it each of the ${MAX_ATTEMPTS} times that its files were listed`);
  }

  /** Settles a path and all above it, refuses it within a Delta, Iceberg or Hudi table, and gives its real path. */
  enter(path: string): string {
    const parent = dirname(path);
    if (parent === path) return path;
    const real = this.realPaths.get(path) ?? this.enterChild(join(this.enter(parent), basename(path)));
    this.realPaths.set(path, real);
    return real;
  }

  /** A folder's entries, by name. An output that a commit had moved aside is back among them. */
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
