/** Many applications made from recordings of real Spark, for the benchmarks and the fault test. */
import { fileURLToPath } from 'node:url';
import type { Envelope } from '../src/listener/envelope.js';
import { findLogs } from '../src/listener/log/find.js';
import { readLog, type ReadOptions } from '../src/listener/log/read.js';
import { runIdOf } from '../src/model/run.js';
import { EVENT } from '../src/spark/events/event-names.js';

/** The events that shufflewatch reads, which are the ones that cost it most. */
export async function recording(name: string): Promise<Envelope[]> {
  const path = fileURLToPath(new URL(`../test/fixtures/corpus/spark-4.1/${name}.zstd`, import.meta.url));
  return envelopesAt(path, { knownOnly: true });
}

export async function envelopesAt(path: string, options?: ReadOptions): Promise<Envelope[]> {
  const envelopes: Envelope[] = [];
  for (const log of await findLogs(path))
    for await (const batch of readLog(log, options)) envelopes.push(...batch);
  return envelopes.filter(({ name }) => name !== EVENT.logRead);
}

/** The same application with `times` as many tasks in every stage. */
export function widened(events: readonly Envelope[], times: number): Envelope[] {
  return events.flatMap((envelope) => {
    // The text is made when it is written, so that half a million tasks fit in memory.
    const text = envelope.json();
    const scaled = (fields: RegExp, offset: number): Envelope => ({
      ...envelope,
      json: () =>
        text.replace(fields, (_, field: string, n: string) => `${field}${Number(n) * times + offset}`),
    });
    if (envelope.name !== EVENT.taskEnd) return scaled(/("Number of Tasks":)(\d+)/g, 0);
    return Array.from({ length: times }, (_, copy) =>
      scaled(/("(?:Task ID|Index|Partition ID)":)(\d+)/g, copy),
    );
  });
}

export const WORK_ID = /("(?:Task ID|Stage ID|Job ID)":)(\d+)/g;
export const QUERY_ID = /("(?:executionId|rootExecutionId|spark\.sql\.execution\.(?:root\.)?id)":"?)(\d+)/g;
const IDS = /(?<="Stage IDs":\[)[\d,]*/g;

/** The same application running its queries `times` over, as a streaming job or a shared notebook cluster does. */
export function prolonged(events: readonly Envelope[], times: number): Envelope[] {
  const start = events.findIndex(({ name }) => name === EVENT.queryStart);
  const end = events.findLastIndex(({ name }) => name === EVENT.queryEnd) + 1;
  const rounds = repeated(events.slice(start, end), times, [WORK_ID, QUERY_ID]);
  return [...events.slice(0, start), ...rounds, ...events.slice(end)];
}

const TIME = /("(?:time|Timestamp|(?:Submission|Completion|Launch|Finish) Time)":)(\d{13})/g;

/** The same application running its last query `times` in a row, as a loop over days or tables does. */
export function* looped(events: readonly Envelope[], times: number): Generator<Envelope, void> {
  const start = events.findLastIndex(({ name }) => name === EVENT.queryStart);
  const end = events.findLastIndex(({ name }) => name === EVENT.queryEnd) + 1;
  const query = events.slice(start, end);
  const moments = query.flatMap(({ json }) => [...json().matchAll(TIME)].map((match) => Number(match[2])));
  const roundMs = Math.max(...moments) - Math.min(...moments) + 1;
  const inRound = (envelope: Envelope, round: number): Envelope => ({
    ...envelope,
    json: () =>
      shifted(envelope.json(), round, [WORK_ID, QUERY_ID]).replace(
        TIME,
        (_, field: string, time: string) => field + String(Number(time) + round * roundMs),
      ),
  });
  yield* events.slice(0, start);
  for (let round = 0; round < times; round++) for (const envelope of query) yield inRound(envelope, round);
  for (const envelope of events.slice(end)) yield inRound(envelope, times - 1);
}

/** The same queries, with `times` as many jobs and stages in each. */
export function restaged(events: readonly Envelope[], times: number): Envelope[] {
  const isWork = ({ name }: Envelope): boolean => /^SparkListener(Job|Stage|Task)/.test(name);
  return events.flatMap((envelope) => (isWork(envelope) ? repeated([envelope], times, [WORK_ID]) : envelope));
}

/** The same queries, with `times` as many different plans for each. */
export function replanned(events: readonly Envelope[], times: number): Envelope[] {
  return events.flatMap((envelope) =>
    envelope.name === EVENT.planUpdate ? repeated([envelope], times, [/(plan_id=)(\d+)/g]) : envelope,
  );
}

/** Higher than any id in a recording. */
const ID_SPACING = 100_000;

/** An event with other ids, so that it stands for new work in each round. */
export function shifted(json: string, round: number, ids: readonly RegExp[]): string {
  const shift = (id: string): string => String(Number(id) + round * ID_SPACING);
  return ids
    .reduce(
      (text, pattern) => text.replace(pattern, (_, field: string, id: string) => field + shift(id)),
      json,
    )
    .replace(IDS, (list) => list.replace(/\d+/g, shift));
}

function repeated(events: readonly Envelope[], times: number, ids: readonly RegExp[]): Envelope[] {
  return Array.from({ length: times }, (_, round) =>
    events.map((envelope) => ({ ...envelope, json: () => shifted(envelope.json(), round, ids) })),
  ).flat();
}

/** A number in letters, because the identity of a job or a problem leaves out the numbers in its names. */
export function lettersOf(index: number): string {
  return String(index).replace(/\d/g, (digit) => 'ghijklmnop'.charAt(Number(digit)));
}

export function jobName(index: number): string {
  return `job-${lettersOf(index)}-etl`;
}

/** The events again, as the one run of a job of its own. Only `json()` is adapted, so they are for sending. */
export function* copyOf(events: Iterable<Envelope>, index: number): Generator<Envelope, void> {
  const appId = `local-${index}`;
  const runId = runIdOf(appId, null, 0);
  const rename = (text: string): string =>
    text
      .replace(/("(?:App Name|spark\.app\.name)":")[^"]*/g, `$1${jobName(index)}`)
      .replace(/("(?:App ID|spark\.app\.id)":")[^"]*/g, `$1${appId}`);
  let seq = 0;
  for (const envelope of events) {
    const json = envelope.name === EVENT.taskEnd ? envelope.json : () => rename(envelope.json());
    yield { ...envelope, runId, appId, seq: seq++, json };
  }
}

/** Takes each next event from an application picked at random. */
export function* interleaved(
  applications: Iterator<Envelope, void>[],
  random: () => number,
): Generator<Envelope, void> {
  const running = [...applications];
  while (running.length > 0) {
    const index = Math.floor(random() * running.length);
    const next = running[index]?.next();
    if (next && !next.done) yield next.value;
    else running.splice(index, 1);
  }
}

/** The next events, or fewer at the end. */
export function take(events: Iterator<Envelope, void>, count: number): Envelope[] {
  const taken: Envelope[] = [];
  while (taken.length < count) {
    const next = events.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/** Numbers from 0 up to 1, by the Park–Miller generator. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 1_000_003) % modulus || 1;
  return () => (state = (state * 48_271) % modulus) / modulus;
}
