/**
 * A commit is a series of renames, which are written to a journal before the first one is made. The current place of
 * each path shows how far the commit got, so any process that finds the journal can end the commit: it is kept if
 * every rename was made, and undone otherwise. Nothing is deleted while the journal exists, so ending a commit can
 * itself be interrupted and repeated.
 */
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { draftOf, makeFolders, replaceFile, syncFolder } from '../../../base/durable-files.js';
import { filesUnder, isPresent } from '../../../base/real-paths.js';
import { SUCCESS, UUID } from '../job-files.js';

/** Paths are relative to the output, which itself is `.`. */
export interface Moves {
  /** These are moved first, from the output to the staging folder's `old`. */
  readonly removed: readonly string[];
  /** These are moved next, from the staging folder's `new` to the output. */
  readonly added: readonly string[];
}

/** A change to a table's definition that takes effect together with its files. */
export interface DefinitionChange {
  readonly path: string;
  /** Maps the file's text to its new text, where undefined means no file. It may throw to refuse the commit. */
  readonly update: (before: string | undefined) => string | undefined;
}

/** The journal holds no absolute path, so that it stays valid when the folders around it are moved or copied. */
interface Journal extends Moves {
  /** The name of the staging folder, which is also in the name of each new file. */
  readonly id: string;
  readonly definition?: { readonly path: string; readonly before?: string };
}

export const JOURNAL = 'journal.json';
/** The warehouse's folder of table definitions. */
export const DEFINITIONS = '_tables';
export const NEW = 'new';
const OLD = 'old';

/** The caller must hold the output's lock. */
export class Commit {
  private constructor(
    private readonly output: string,
    private readonly writeFolder: string,
    private readonly journal: Journal,
  ) {}

  /** Makes all of the change, or throws. */
  static run(output: string, staging: string, moves: Moves, change?: DefinitionChange): void {
    const before = change && textOf(change.path);
    const after = change?.update(before);
    const definition = change && { path: relative(output, change.path), before };
    const journal = {
      id: basename(staging),
      ...moves,
      definition: after === before ? undefined : definition,
    };
    new Commit(output, dirname(staging), journal).apply(after);
  }

  /** Ends the commit that a dead process left, if there is one. */
  static recover(output: string, writeFolder: string): void {
    const path = join(writeFolder, JOURNAL);
    const text = textOf(path);
    if (text === undefined) return;
    const journal = parseJournal(text);
    if (!journal) throw new Error(`${path} is not a write journal that this version can recover from`);
    const commit = new Commit(output, writeFolder, journal);
    if (!commit.isComplete()) commit.undo();
    commit.close();
  }

  private apply(definitionText: string | undefined): void {
    const { removed, added, definition } = this.journal;
    for (const path of removed) makeFolders(dirname(this.old(path)));
    syncFolder(dirname(this.writeFolder));
    syncFolder(dirname(this.staged('.')));
    replaceFile(join(this.writeFolder, JOURNAL), JSON.stringify(this.journal));
    try {
      if (definition) replaceFile(this.live(definition.path), definitionText);
      for (const path of removed) renameSync(this.live(path), this.old(path));
      for (const path of added) renameSync(this.staged(path), this.live(path));
    } catch (error) {
      this.undo();
      this.close();
      throw error;
    }
    this.close();
  }

  private isComplete(): boolean {
    const { removed, added } = this.journal;
    return (
      removed.every((path) => isPresent(this.old(path))) &&
      !added.some((path) => isPresent(this.staged(path)))
    );
  }

  private undo(): void {
    const { removed, added, definition, id } = this.journal;
    const isOwn = (file: string): boolean => basename(file).includes(id) || basename(file) === SUCCESS;
    for (const path of added.toReversed()) {
      if (isPresent(this.staged(path)) || !isPresent(this.live(path))) continue;
      if (!filesUnder(this.live(path)).every(isOwn)) throw this.conflict();
      renameSync(this.live(path), this.staged(path));
    }

    const held = removed.filter((path) => isPresent(this.old(path)));
    if (held.some((path) => path !== SUCCESS && !this.isVacant(path))) throw this.conflict();
    for (const path of held.toReversed())
      if (path !== SUCCESS || this.isVacant(path)) renameSync(this.old(path), this.live(path));

    if (definition && textOf(this.live(definition.path)) !== definition.before)
      replaceFile(this.live(definition.path), definition.before);
  }

  /** `_SUCCESS` is removed first and added last. If it exists in between, another program wrote it. */
  private isVacant(path: string): boolean {
    const place = this.live(path);
    if (!existsSync(dirname(place)) || isPresent(this.live(SUCCESS))) return false;
    return !isPresent(place) || (lstatSync(place).isDirectory() && readdirSync(place).length === 0);
  }

  private conflict(): Error {
    return new Error(
      `a write to ${this.output} was interrupted, and another program has changed that folder since. Whatever the write had replaced is in ${this.old('.')}. Put back what you need, and delete ${this.writeFolder}`,
    );
  }

  /** The renames are synced before the journal is deleted, and the journal is deleted before any data file is. */
  private close(): void {
    const { removed, added, definition } = this.journal;
    const ends = [...removed, ...added].flatMap((path) => [
      this.live(path),
      this.old(path),
      this.staged(path),
    ]);
    for (const folder of new Set(ends.map(dirname))) if (existsSync(folder)) syncFolder(folder);
    if (definition) rmSync(draftOf(this.live(definition.path)), { force: true });
    replaceFile(join(this.writeFolder, JOURNAL), undefined);
  }

  private live(path: string): string {
    return join(this.output, path);
  }

  private staged(path: string): string {
    return join(this.writeFolder, this.journal.id, NEW, path);
  }

  private old(path: string): string {
    return join(this.writeFolder, this.journal.id, OLD, path);
  }
}

function textOf(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/** Even a read acts on a journal, so a journal may name only paths within its output, and a table's definition. */
function parseJournal(text: string): Journal | undefined {
  const isWithin = (path: string): boolean => !isAbsolute(path) && !path.split(sep).includes('..');
  try {
    const journal = JSON.parse(text) as Journal;
    const { id, removed, added, definition } = journal;
    const isSound =
      new RegExp(`^${UUID}$`).test(id) &&
      [...removed, ...added].every(isWithin) &&
      (!definition || basename(dirname(definition.path)) === DEFINITIONS);
    return isSound ? journal : undefined;
  } catch {
    return undefined;
  }
}
