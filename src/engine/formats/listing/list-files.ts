/** Finds the data files of a file, a folder or a pattern. */
import { type Dirent, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileError } from '../open-file.js';
import { ConsistentListing } from './consistent-listing.js';
import { committedNames, isStreamOutput } from './stream-log.js';

export interface ListedFile {
  readonly path: string;
  readonly size: number;
  /** The folders between the table's and the file. */
  readonly folders: readonly string[];
}

/** This also ends the listing of a link that leads back to a folder above it. */
const MAX_DEPTH = 32;

/** Spark's markers and checksums. A partition column's name may start with an underscore. */
export const isHidden = (name: string): boolean =>
  name.startsWith('.') || (name.startsWith('_') && !name.includes('='));

/** Returns undefined if nothing is at the location. */
export function listFiles(location: string): ListedFile[] | undefined {
  try {
    return ConsistentListing.betweenCommits((listing) => {
      const roots = expand(location, listing);
      return roots.length > 0 ? roots.flatMap((root) => filesAt(root, [], listing)) : undefined;
    });
  } catch (error) {
    throw fileError('read', location, error);
  }
}

export function isMissing(location: string): boolean {
  try {
    return ConsistentListing.betweenCommits((listing) => expand(location, listing).length === 0);
  } catch (error) {
    throw fileError('read', location, error);
  }
}

function filesAt(path: string, folders: readonly string[], listing: ConsistentListing): ListedFile[] {
  const stats = statSync(path);
  if (stats.isFile()) return [{ path, size: stats.size, folders: folders.slice(0, -1) }];
  if (!stats.isDirectory()) throw new Error(`${path} is not a regular file`);
  if (folders.length > MAX_DEPTH) throw new Error(`its folders nest over ${MAX_DEPTH} levels deep`);
  // The log is read first, so that every file in it is there to be listed.
  const committed = isStreamOutput(path) ? committedNames(path) : undefined;
  return listing
    .entriesOf(path)
    .filter(({ name }) => !isHidden(name))
    .flatMap((entry) => filesAt(entered(path, entry, listing), [...folders, entry.name], listing))
    .filter((file) => committed?.has(basename(file.path)) ?? true);
}

/** Only links and folders need their own check. A plain file was checked with its folder. */
function entered(folder: string, entry: Dirent, listing: ConsistentListing): string {
  const path = join(folder, entry.name);
  if (!entry.isFile()) listing.enter(path);
  return path;
}

/** A path that exists is never taken for a pattern. */
function expand(pattern: string, listing: ConsistentListing): string[] {
  listing.enter(pattern);
  if (statSync(pattern, { throwIfNoEntry: false })) return [pattern];
  if (!/[*?{]/.test(pattern)) return [];
  const wanted = basename(pattern);
  const matcher = matcherOf(wanted);
  return expand(dirname(pattern), listing)
    .filter((parent) => statSync(parent).isDirectory())
    .flatMap((parent) =>
      listing
        .entriesOf(parent)
        .filter(({ name }) => name === wanted || (!isHidden(name) && matcher.test(name)))
        .map((entry) => entered(parent, entry, listing)),
    );
}

function matcherOf(glob: string): RegExp {
  const source = glob
    .replace(/[.+^$()|[\]\\]/g, '\\$&')
    .replace(/\?/g, '.')
    .replace(/\*+/g, '.*')
    .replace(/\{([^{}]*)\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`);
  return new RegExp(`^${source}$`, 's');
}
