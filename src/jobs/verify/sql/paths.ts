/** When two spellings are one place. */
import { posix, resolve } from 'node:path';
import { isRemote } from '../../locations.js';

/** Without `.`, `..`, doubled slashes or one at the end. */
export function tidyPath(location: string): string {
  const [, origin = '', path = ''] =
    /^((?:[a-z][a-z\d+]+:(?:\/\/[^/]*)?(?=\/))?)(.*)$/is.exec(location) ?? [];
  return (
    origin.replace(/^[^:]*/, (scheme) => scheme.toLowerCase()) +
    posix.normalize(path).replace(/(?<=.)\/$/, '')
  );
}

/** Takes a path without a scheme for one of this machine. It asks nothing of the disk. */
export const absolutePath = (location: string): string =>
  isRemote(location) ? tidyPath(location) : resolve(location.replace(/^file:(\/\/(?=\/))?/, ''));

/** The table whose files these are, going by the layout of a warehouse: `spark-warehouse/t` or `shop.db/t`. */
export const tableAt = (path: string): string | undefined =>
  /^.*(?:warehouse|\.db)\/([^/]+)/is.exec(absolutePath(path))?.[1]?.toLowerCase();

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
