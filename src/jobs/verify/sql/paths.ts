/** Normalizes paths, so that two spellings of one location compare equal. */
import { posix, resolve } from 'node:path';
import { isRemote } from '../../locations.js';

/** Removes `.`, `..`, doubled slashes and a trailing slash. */
export function tidyPath(location: string): string {
  const [, origin = '', path = ''] =
    /^((?:[a-z][a-z\d+]+:(?:\/\/[^/]*)?(?=\/))?)(.*)$/is.exec(location) ?? [];
  return (
    origin.replace(/^[^:]*/, (scheme) => scheme.toLowerCase()) +
    posix.normalize(path).replace(/(?<=.)\/$/, '')
  );
}

/** Treats a path without a scheme as local. It does not touch the disk, so links are not resolved. */
export const absolutePath = (location: string): string =>
  isRemote(location) ? tidyPath(location) : resolve(location.replace(/^file:(\/\/(?=\/))?/, ''));

/**
 * The name of the table that a path belongs to, judging by a warehouse's layout: `spark-warehouse/t` or `shop.db/t`.
 */
export const tableAt = (path: string): string | undefined =>
  /^.*(?:warehouse|\.db)\/([^/]+)/is.exec(absolutePath(path))?.[1]?.toLowerCase();

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
