import { overlaps, realPath } from '../../base/real-paths.js';
import { formatNamed } from '../formats/read/open-table.js';
import type { FileTable, FormatName } from '../formats/table.js';
import { unsupported } from '../unsupported.js';

/** Whether a write to the location could change the table, even if either is named through links. */
export function isAffectedBy({ location, files }: FileTable, written: string): boolean {
  const output = realPath(written);
  return [location, ...files.map(({ path }) => path)].some((path) => overlaps(realPath(path), output));
}

export function requireFormat(name: string): FormatName {
  const format = formatNamed(name);
  if (!format) throw unsupported(`the format ${name}`);
  return format;
}
