/** How the files of one folder make up logs. Only names are looked at. */
import { basename, join, resolve } from 'node:path';

/** The log of one application attempt. */
export interface EventLog {
  /** What to call it in messages: its file, or the folder of its parts. */
  readonly path: string;
  /** Stands in for the application id where the events give none. */
  readonly name: string;
  /** Its files, oldest first. */
  readonly parts: readonly string[];
  /** What the file names alone show to be missing. */
  readonly problems: readonly string[];
}

const SUFFIXES = /(?:\.(?:gz|zstd?|lz4|snappy|lzf|inprogress|compact))+$/;
const ROLLING_PART = /^events_(\d+)_(.+)$/;
const ROLLING_STATUS = /^appstatus_/;
const DATABRICKS_PART = /^eventlog(?:-\d{4}-\d\d-\d\d--\d\d-\d\d)?$/;

interface RollingPart {
  readonly file: string;
  readonly index: number;
}

export function singleFileLog(path: string): EventLog {
  return { path, name: stem(basename(path)), parts: [path], problems: [] };
}

export function logsAmong(folder: string, files: readonly string[]): EventLog[] {
  const rolling = new Map<string, RollingPart[]>();
  const databricks: string[] = [];
  const logs: EventLog[] = [];

  for (const file of files) {
    const [, index, id] = ROLLING_PART.exec(stem(file)) ?? [];
    if (id) rolling.set(id, [...(rolling.get(id) ?? []), { file, index: Number(index) }]);
    else if (DATABRICKS_PART.test(stem(file))) databricks.push(file);
    else if (!ROLLING_STATUS.test(file)) logs.push(singleFileLog(join(folder, file)));
  }

  for (const [id, parts] of rolling) {
    const log = rollingLog(folder, id, parts);
    // Parts of several applications get copied into one folder, which then names none of them.
    logs.push(rolling.size === 1 ? log : { ...log, path: log.parts[0] ?? folder });
  }
  if (databricks.length > 0) logs.push(databricksLog(folder, databricks));
  return logs;
}

function rollingLog(folder: string, id: string, found: readonly RollingPart[]): EventLog {
  const ordered = found.toSorted((a, b) => a.index - b.index);
  // A compacted part replaces every part up to its own number.
  const compacted = ordered.findLast(({ file }) => file.endsWith('.compact'));
  const parts = compacted ? [compacted, ...ordered.filter(({ index }) => index > compacted.index)] : ordered;

  const problems = compacted ? ['Spark compacted this log, which discards the events of finished jobs.'] : [];
  let expected = compacted?.index ?? 1;
  const missing: string[] = [];
  for (const { index } of parts) {
    if (index > expected)
      missing.push(index === expected + 1 ? `${expected}` : `${expected} to ${index - 1}`);
    expected = index + 1;
  }
  if (missing.length > 0) problems.push(`Parts of this rolling log are missing: ${missing.join(', ')}.`);

  return { path: folder, name: id, parts: parts.map(({ file }) => join(folder, file)), problems };
}

/** The dated parts are the older ones. The undated `eventlog` is the one being written. */
function databricksLog(folder: string, files: readonly string[]): EventLog {
  const isNewest = (file: string): boolean => stem(file) === 'eventlog';
  const ordered = [...files.filter((file) => !isNewest(file)).sort(), ...files.filter(isNewest)];
  const parts = ordered.map((file) => join(folder, file));
  return { path: folder, name: basename(resolve(folder)), parts, problems: [] };
}

function stem(file: string): string {
  return file.replace(SUFFIXES, '');
}
