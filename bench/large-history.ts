/** Builds a year's history in a minute: a few recordings go through the pipeline, and SQL copies their rows. */
import { terminalChannel } from '../src/app/channels.js';
import { Pipeline } from '../src/app/pipeline.js';
import { MINUTE_MS } from '../src/base/time-spans.js';
import { recordEvents } from '../src/history/record/index.js';
import { profileEndedStages } from '../src/history/record/profiles.js';
import { Store } from '../src/history/store.js';
import { batchesOf, type Envelope } from '../src/listener/envelope.js';
import { RunStamper } from '../src/listener/run-stamper.js';
import type { RunRef } from '../src/model/run.js';
import { EVENT, type ListenerEvent } from '../src/spark/events/event-names.js';
import { copyOf, jobName, looped, prolonged, recording, take, widened } from './workload.js';

export const RUN_EVERY_MS = 5 * MINUTE_MS;
export const TASKS_PER_RUN = 1000;
export const JOBS = 1000;

const RECORDINGS = [
  'coalesce-aqe-disabled',
  'coalesce-worked',
  'row-giant-string',
  'skew-full-outer',
  'broadcast-demoted-size',
];
const HUGE_RUN_TASKS = 100_000;
const HUGE_RUN_QUERIES = 30_000;

export interface Landmarks {
  /** Run ids. The wide run has most of its tasks in one stage, and the long one repeats its queries. */
  readonly ordinary: string;
  readonly wide: string;
  readonly long: string;
  /** Two runs of a loop over 30,000 queries, each of which has three stages and a finding. */
  readonly loops: readonly [string, string];
  /** The wide run's largest stage, and the last query of a loop. */
  readonly wideStage: number;
  readonly loopQuery: number;
}

/** The runs end now. Each is a whole copy, with its plans and findings, and the newest have their task rows. */
export async function buildHistory(path: string, runs: number, runsWithTasks: number): Promise<Landmarks> {
  const store = Store.open(path);
  const pipeline = new Pipeline(
    store,
    terminalChannel(() => undefined),
  );
  let applications = 0;
  const add = (events: Iterable<Envelope>): string => ingest(pipeline, copyOf(events, applications++));
  const timesFor = (tasks: number, events: readonly Envelope[]): number =>
    Math.ceil(tasks / events.filter(({ name }) => name === EVENT.taskEnd).length);

  const originals: string[] = [];
  for (const name of RECORDINGS) {
    const events = await recording(name);
    originals.push(add(widened(events, timesFor(TASKS_PER_RUN, events))));
  }
  multiply(store, runs, runsWithTasks);
  const events = await recording('coalesce-aqe-disabled');
  const wide = add(widened(events, timesFor(HUGE_RUN_TASKS, events)));
  const long = add(prolonged(events, timesFor(HUGE_RUN_TASKS, events)));
  const spilling = await recording('spill-too-few-partitions');
  const loop = (): string => add(looped(spilling, HUGE_RUN_QUERIES));
  const loops = [loop(), loop()] as const;
  const idIn = (sql: string, run: string): number => store.column<number>(sql, run)[0] ?? 0;
  const wideStage = idIn('SELECT stage_id FROM stages WHERE run_id = ? ORDER BY tasks DESC', wide);
  const loopQuery = idIn('SELECT max(query_id) FROM queries WHERE run_id = ?', loops[0]);
  store.close();
  return { ordinary: originals[0] ?? '', wide, long, loops, wideStage, loopQuery };
}

/** Judges the run once, at its end, as `analyze` does. */
function ingest(pipeline: Pipeline, events: Iterator<Envelope, void>): string {
  const { store } = pipeline;
  const stamper = new RunStamper('bench');
  let run: RunRef | undefined;
  for (let taken = take(events, 5000); taken.length > 0; taken = take(events, 5000)) {
    const envelopes = taken.flatMap((envelope) => stamper.push(JSON.parse(envelope.json()) as ListenerEvent));
    for (const batch of batchesOf(envelopes, true)) {
      store.transaction(() => {
        profileEndedStages(recordEvents(store, batch));
      });
      run = batch;
    }
  }
  if (!run) throw new Error('The recording is empty.');
  pipeline.review({ runId: run.runId, appId: run.appId, backfill: true });
  return run.runId;
}

/** What differs in a copy, by column. `o` is the original's row and `c` the copy's entry. */
const CHANGES: Partial<Record<string, string>> = {
  run: 'c.run',
  run_id: "printf('%016x', c.run)",
  app_id: "'copy-' || c.run",
  job: 'c.job',
  series: 'o.series || c.job',
  heard_at: 'c.at',
  stored_at: 'c.at',
  pruned_tasks: 'iif(c.has_tasks, NULL, 0)',
  ...Object.fromEntries(
    ['started_at', 'launched_at', 'ended_at', 'added_at', 'removed_at'].map((at) => [
      at,
      `o.${at} + c.shift`,
    ]),
  ),
};

function multiply(store: Store, runs: number, runsWithTasks: number): void {
  const { database } = store;
  // The tables are listed from the schema, so that a table added later is copied too.
  const tables = store.all<{ name: string }>(
    `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
     WHERE t.type = 'table' AND c.name = 'run' AND c.pk = 1 AND t.name != 'sw_unpublished_findings'`,
  );
  // The rows that triggers make are copied like the rest.
  const triggers = store.all<{ name: string; sql: string }>(
    "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'",
  );
  database.pragma('journal_mode = DELETE');
  database.function('job_name', jobName);
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${name}`);
  database.exec(`CREATE TEMP TABLE copies AS
    WITH RECURSIVE ages (age) AS (SELECT ${runs} UNION ALL SELECT age - 1 FROM ages WHERE age > 1),
    timed AS (SELECT age, ${Date.now()} - age * ${RUN_EVERY_MS} AS at FROM ages)
    SELECT ${RECORDINGS.length + 1 + runs} - age AS run, o.run AS original, job_name(age % ${JOBS}) AS job,
      at, at - started_at AS shift, age <= ${runsWithTasks} AS has_tasks
    FROM timed CROSS JOIN sw_runs o ON o.run = 1 + age % ${RECORDINGS.length}`);
  for (const { name: table } of tables) {
    const columns = store.all<{ name: string }>('SELECT name FROM pragma_table_info(?)', table);
    database.exec(`INSERT INTO ${table} SELECT ${columns.map(({ name }) => CHANGES[name] ?? `o."${name}"`).join()}
      FROM copies c CROSS JOIN ${table} o ON o.run = c.original ${table === 'sw_tasks' ? 'WHERE c.has_tasks' : ''}`);
  }
  for (const { sql } of triggers) database.exec(sql);
  database.pragma('journal_mode = WAL');
}
