/** Partition values in the names of folders, as Hive and Spark spell them. */
import { readdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { type Member, STRING, typeName, type Value, VOID } from '../../data-type.js';
import { caster, tryCaster } from '../../expressions/functions/cast.js';
import type { DataFile, FileTable } from '../table.js';
import { mergeInferred, textTyper } from '../text/infer-type.js';
import type { ListedFile } from './list-files.js';

const NULL_NAME = '__HIVE_DEFAULT_PARTITION__';
// eslint-disable-next-line no-control-regex -- control characters are among those that Hive escapes
const SPECIAL = /[\0-\x1f"#%'*/:=?\\\x7f{[\]^]/g;

const escape = (text: string): string =>
  text.replace(SPECIAL, (found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

/** The path for values of the leading columns. As in Spark, the empty string goes with NULL. */
export function partitionFolder(columns: readonly Member[], values: readonly Value[]): string {
  const names = values.map((value, i) => {
    const { name, type } = columns[i]!;
    const text = value === null ? '' : (caster(type, STRING)(value) as string);
    return `${escape(name)}=${text === '' ? NULL_NAME : escape(text)}`;
  });
  return join(...names);
}

/**
 * Returns a function that maps a `partitionFolder` to the folders under `root` that hold that partition. Other
 * writers spell values differently: `month=01` for `month=1`, and `city=San%20Jose` for `city=San Jose`.
 */
export function existingSpellings(root: string, columns: readonly Member[]): (folder: string) => string[] {
  const listed = new Map<string, Map<string, string[]>>();
  const childrenOf = (parent: string, column: Member): Map<string, string[]> => {
    const children = listed.get(parent) ?? new Map<string, string[]>();
    if (listed.has(parent)) return children;
    const parse = tryCaster(STRING, column.type);
    for (const child of readdirSync(join(root, parent)).filter((name) => name.indexOf('=') > 0)) {
      const { name, text } = pairOf(child);
      const value = text === null ? null : parse(text);
      if (name.toLowerCase() !== column.name.toLowerCase() || (value === null && text !== null)) continue;
      const ours = partitionFolder([column], [value]);
      children.set(ours, [...(children.get(ours) ?? []), join(parent, child)]);
    }
    listed.set(parent, children);
    return children;
  };
  return (folder) =>
    (folder === '.' ? [] : folder.split(sep)).reduce(
      (parents, name, i) => parents.flatMap((parent) => childrenOf(parent, columns[i]!).get(name) ?? []),
      ['.'],
    );
}

export function discoverPartitions(
  listed: readonly ListedFile[],
  declared?: readonly Member[],
): Pick<FileTable, 'files' | 'partitionColumns'> {
  const pairs = listed.map(({ folders }) => folders.filter((name) => name.indexOf('=') > 0).map(pairOf));
  const names = declared?.length
    ? declared.map(({ name }) => name)
    : (pairs[0] ?? []).map(({ name }) => name);
  const wanted = names.join(', ');
  pairs.forEach((found, i) => {
    const own = found.map(({ name }) => name).join(', ');
    if (own.toLowerCase() !== wanted.toLowerCase())
      throw new SqlError(`${listed[i]!.path} is partitioned by (${own}), but its table by (${wanted})`);
  });

  const partitionColumns = declared?.length
    ? declared
    : names.map((name, i) => inferColumn(name, new Set(pairs.map((found) => found[i]!.text))));
  const parsers = partitionColumns.map(({ type }) => tryCaster(STRING, type));
  const files = listed.map(({ path, size }, index): DataFile => {
    const partitionValues = pairs[index]!.map(({ name, text }, i) => {
      const value = text === null ? null : parsers[i]!(text);
      if (value === null && text !== null)
        throw new SqlError(
          `In ${dirname(path)}, ${name}=${text} is not ${typeName(partitionColumns[i]!.type)}`,
        );
      return value;
    });
    return { path, size, partitionValues };
  });
  return { files, partitionColumns };
}

function pairOf(folder: string): { name: string; text: string | null } {
  const at = folder.indexOf('=');
  const text = folder.slice(at + 1);
  return { name: unescape(folder.slice(0, at)), text: text === NULL_NAME ? null : unescape(text) };
}

function inferColumn(name: string, texts: ReadonlySet<string | null>): Member {
  const typeOf = textTyper('folder');
  const type = [...texts].map((text) => (text === null ? VOID : typeOf(text))).reduce(mergeInferred);
  return { name, type: type.kind === 'void' || type.kind === 'boolean' ? STRING : type };
}
