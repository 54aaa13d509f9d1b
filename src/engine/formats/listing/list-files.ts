/** Finds the data files of a file, a folder or a pattern. */
import { type Dirent, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileError } from '../open-file.js';
import { committedNames, isStreamOutput } from './stream-log.js';
import { Survey } from './consistent-listing.js';

export interface ListedFile {
  readonly path: string;
  readonly size: number;
  /** The folders between the table's and the file. */
  readonly folders: readonly string[];
}

/** A link that leads back to a folder above it ends here. */
const MAX_DEPTH = 32;

/** Spark's markers and checksums. A partition column's name may start with an underscore. */
export const isHidden = (name: string): boolean =>
  name.startsWith('.') || (name.startsWith('_') && !name.includes('='));

/** Gives undefined if nothing is at the location. */
export function listFiles(location: string): ListedFile[] | undefined {
  try {
    return Survey.steady((survey) => {
      const roots = expand(location, survey);
      return roots.length > 0 ? roots.flatMap((root) => filesAt(root, [], survey)) : undefined;
    });
  } catch (error) {
    throw fileError('read', location, error);
  }
}

export function isMissing(location: string): boolean {
  try {
    return Survey.steady((survey) => expand(location, survey).length === 0);
  } catch (error) {
    throw fileError('read', location, error);
  }
}

function filesAt(path: string, folders: readonly string[], survey: Survey): ListedFile[] {
  const stats = statSync(path);
  if (stats.isFile()) return [{ path, size: stats.size, folders: folders.slice(0, -1) }];
  if (!stats.isDirectory()) throw new Error(`${path} is not a regular file`);
  if (folders.length > MAX_DEPTH) throw new Error(`its folders nest over ${MAX_DEPTH} levels deep`);
  // The log is read first, so that every file in it is there to be listed.
  const committed = isStreamOutput(path) ? committedNames(path) : undefined;
  return survey
    .entriesOf(path)
    .filter(({ name }) => !isHidden(name))
    .flatMap((entry) => filesAt(entered(path, entry, survey), [...folders, entry.name], survey))
    .filter((file) => committed?.has(basename(file.path)) ?? true);
}

/** A plain file is covered by its folder. */
function entered(folder: string, entry: Dirent, survey: Survey): string {
  const path = join(folder, entry.name);
  if (!entry.isFile()) survey.enter(path);
  return path;
}

/** A path that exists is never taken for a pattern. */
function expand(pattern: string, survey: Survey): string[] {
  survey.enter(pattern);
  if (statSync(pattern, { throwIfNoEntry: false })) return [pattern];
  if (!/[*?{]/.test(pattern)) return [];
  const wanted = basename(pattern);
  const matcher = matcherOf(wanted);
  return expand(dirname(pattern), survey)
    .filter((parent) => statSync(parent).isDirectory())
    .flatMap((parent) =>
      survey
        .entriesOf(parent)
        .filter(({ name }) => name === wanted || (!isHidden(name) && matcher.test(name)))
        .map((entry) => entered(parent, entry, survey)),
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
