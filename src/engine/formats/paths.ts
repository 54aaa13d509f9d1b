/** Paths as the file system sees them, whatever links they were named through. */
import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { hasCode } from '../error-code.js';

/** Follows every link in an absolute path, of which the end, or a link's target, need not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (hasCode(error, 'ELOOP')) throw error;
    const own = inRealFolder(path);
    return hasCode(error, 'ENOENT') && isLink(own) ? realPath(resolve(dirname(own), readlinkSync(own))) : own;
  }
}

/** Follows every link but the last name. */
export const inRealFolder = (path: string): string => join(realPath(dirname(path)), basename(path));

/** Unlike `existsSync`, this counts a link that leads nowhere, and fails where it may not look. */
export const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** Whether either real path is the other or lies within it. */
export function overlaps(a: string, b: string): boolean {
  return join(a, sep).startsWith(join(b, sep)) || join(b, sep).startsWith(join(a, sep));
}

/** Everything at or under a path that is not a folder. Links are not followed. */
export function filesUnder(path: string): string[] {
  if (!lstatSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesUnder(join(path, name)));
}
