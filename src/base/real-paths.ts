/** Paths with their symbolic links resolved, so that two names of one file compare equal. */
import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { hasCode } from './file-error.js';

/** Resolves every link in an absolute path. The end of the path, or a link's target, need not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (hasCode(error, 'ELOOP')) throw error;
    const own = inRealFolder(path);
    return hasCode(error, 'ENOENT') && isLink(own) ? realPath(resolve(dirname(own), readlinkSync(own))) : own;
  }
}

/** Resolves the links in the path's folder, but not in its last name. */
const inRealFolder = (path: string): string => join(realPath(dirname(path)), basename(path));

/** Unlike `existsSync`, this is true for a broken link, and throws if permission is denied. */
export const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** Whether two real paths are equal, or one is inside the other. */
export function overlaps(a: string, b: string): boolean {
  return join(a, sep).startsWith(join(b, sep)) || join(b, sep).startsWith(join(a, sep));
}

/** Everything at or under a path that is not a folder. Links are not followed. */
export function filesUnder(path: string): string[] {
  if (!lstatSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesUnder(join(path, name)));
}
