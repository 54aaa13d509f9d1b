import { parse } from 'node:path';
import { Session, SqlError, type QueryResult } from '../engine/index.js';
import { RunStamper } from '../listener/run-stamper.js';
import type { RunRef } from '../model/run.js';
import { UserError } from '../model/user-error.js';
import type { Properties } from '../spark/settings.js';
import type { EventSink } from './event-sinks.js';
import { readTextFile } from './text-file.js';

export interface Job {
  readonly name: string;
  readonly sql: string;
}

/** One entry of `results` in the JSON output. */
export type JobResult =
  | {
      readonly columns: readonly string[];
      readonly rows: ReturnType<QueryResult['rows']>;
      readonly plan: string;
    }
  | { readonly error: string };

export interface JobOutcome {
  readonly run: RunRef | undefined;
  /** One for each SELECT. An error is the last, as it ends the job. */
  readonly results: readonly JobResult[];
}

export async function readJob(path: string): Promise<Job> {
  return { name: parse(path).name, sql: await readTextFile(path) };
}

/** Runs a job on the bundled engine. The signal cancels it, and the run still ends in order. The sinks stay open. */
export async function runJob(
  job: Job,
  settings: Properties,
  sinks: readonly EventSink[],
  signal?: AbortSignal,
): Promise<JobOutcome> {
  const stamper = new RunStamper(job.name);
  let run: RunRef | undefined;
  const session = startSession({
    appName: settings['spark.app.name'] ?? job.name,
    settings,
    onEvent(event) {
      const envelopes = stamper.push(event);
      run ??= envelopes[0];
      if (envelopes.length > 0) for (const sink of sinks) sink.write(envelopes);
    },
  });

  signal?.addEventListener('abort', () => void session.stop());

  const results: JobResult[] = [];
  try {
    for await (const result of session.script(job.sql)) {
      results.push({ columns: result.columns, rows: result.rows(), plan: result.explain() });
    }
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    results.push({ error: signal?.aborted ? 'The job was interrupted' : error.message });
  } finally {
    await session.stop();
  }
  return { run, results };
}

/** A bad setting at start-up is the command's fault, not a query's. */
function startSession(options: ConstructorParameters<typeof Session>[0]): Session {
  try {
    return new Session(options);
  } catch (error) {
    throw error instanceof SqlError ? new UserError(error.message) : error;
  }
}
