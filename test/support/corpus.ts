/** Recordings of real Spark, and a way to put them, changed or not, through the pipeline. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Database from 'better-sqlite3';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { Store } from '../../src/history/store.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { findLogs } from '../../src/listener/log/find.js';
import { readLog } from '../../src/listener/log/read.js';
import { RunStamper } from '../../src/listener/run-stamper.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { inLanguage } from './changes.js';

export const corpusPath = (file: string) =>
  fileURLToPath(new URL(`../fixtures/corpus/${file}`, import.meta.url));
export const logPath = (name: string, spark = '4.1') => corpusPath(`spark-${spark}/${name}.zstd`);
export const LABELS = JSON.parse(readFileSync(corpusPath('labels.json'), 'utf8'));

/** A recording's events, free to be changed. */
export const eventsOf = (name: string, spark = '4.1') => eventsIn(logPath(name, spark));

export async function eventsIn(path: string) {
  const [log] = await findLogs(path);
  const events = [];
  for await (const batch of readLog(log, { knownOnly: true }))
    events.push(...batch.map((envelope) => JSON.parse(envelope.json())));
  return events.filter((event) => event.Event !== EVENT.logRead);
}

let emptyHistory: Buffer | undefined;

/** Running the migrations takes longer than most tests, so each history is a copy of one that has had them. */
function newHistory() {
  emptyHistory ??= Store.open(':memory:').database.serialize();
  const store = new Store(new Database(emptyHistory));
  store.run('UPDATE sw_identity SET id = lower(hex(randomblob(6)))');
  return store;
}

export function newPipeline(channel = terminalChannel(() => {})) {
  return new Pipeline(newHistory(), channel);
}

export function envelopesOf(events) {
  const stamper = new RunStamper('test');
  return [...events.flatMap((event) => stamper.push(event)), ...stamper.flush()];
}

export function analyzeEvents(events, pipeline = newPipeline()) {
  const envelopes = envelopesOf(events);
  pipeline.ingest(batchesOf(envelopes, false));
  return pipeline.summaryOf(envelopes[0]);
}

/** The findings of one rule in a recording, after any changes to its events. */
export async function findingsOf(rule: string, name: string, { spark = '4.1', changes = [] } = {}) {
  const events = changes.reduce((changed, change) => change(changed), await eventsOf(name, spark));
  const run = analyzeEvents(events);
  const crash = run.warnings.find((warning) => warning.includes('the rule failed'));
  if (crash) throw new Error(crash);
  return run.findings.filter((finding) => finding.rule === rule);
}

/** As `findingsOf`, for a test that reads the suggested code as SQL. */
export const findingsInSqlOf = (rule: string, name: string, { changes = [], ...options } = {}) =>
  findingsOf(rule, name, { ...options, changes: [inLanguage('sql'), ...changes] });
