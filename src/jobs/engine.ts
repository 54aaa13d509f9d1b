/** A SQL job, and the interface through which either engine runs one. */
import { parse } from 'node:path';
import { readTextFile } from '../base/text-file.js';
import type { JsonValue } from '../engine/index.js';
import type { EventSink } from '../listener/envelope.js';
import type { EngineName } from '../model/engine-name.js';
import type { RunRef } from '../model/run.js';
import type { Properties, Settings } from '../spark/settings/settings.js';

export interface Job {
  readonly name: string;
  readonly sql: string;
  /** The paths of its input tables, by name. */
  readonly tables?: Properties;
  /** How to read some of those tables, by their names. */
  readonly tableOptions?: ReadonlyMap<string, Properties>;
}

export type Row = readonly JsonValue[];

export interface Rows {
  readonly columns: readonly string[];
  /** The column types, in Spark's spelling. */
  readonly types: readonly string[];
  readonly rows: readonly Row[];
  readonly plan: string;
}

/** A result whose rows are stored on disk. */
export interface KeptRows extends Omit<Rows, 'rows'> {
  readonly rowCount: number;
  /** The rows in order, a few thousand at a time. */
  readonly pieces: () => AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  /** Removes the result's files. Closing the engine does so too. */
  readonly release: () => void;
}

/** One entry of `results` in the JSON output. */
export type JobResult<Result = Rows> = Result | { readonly error: string };

export interface JobOutcome<Result = Rows> {
  readonly run: RunRef | undefined;
  /** One for each SELECT. An error ends the job, so it can only be the last. */
  readonly results: readonly JobResult<Result>[];
  /** The time that the statements took, without the engine's start and stop. */
  readonly ms: number;
}

export interface Engine {
  readonly name: EngineName;
  /**
   * Runs a job as one application, which shuts down cleanly even if it is interrupted. The sinks stay open. Rows are
   * read only after the application has ended, so a slow reader does not lengthen the run.
   */
  runToDisk(job: Job, settings: Properties, sinks: readonly EventSink[]): Promise<JobOutcome<KeptRows>>;
  /**
   * Like `runToDisk`, but returns the rows in memory.
   * @throws UserError if they would take over a sixteenth of Node's heap.
   */
  run(job: Job, settings: Properties, sinks: readonly EventSink[]): Promise<JobOutcome>;
  /** Whether the engine's tasks can read this machine's files. */
  isLocal(): Promise<boolean>;
  /** The settings in effect before a job's first SET, wherever they were configured. They may hold secrets. */
  startingSettings(): Promise<Settings>;
  /** Deletes a folder that one of the engine's jobs wrote. */
  remove(location: string): Promise<void>;
  close(): Promise<void>;
}

export const INTERRUPTED = 'The job was interrupted';

export async function readJob(path: string): Promise<Job> {
  return { name: parse(path).name, sql: await readTextFile(path) };
}
