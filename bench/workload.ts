/** Many applications made from recordings of real Spark, for the benchmarks and the fault test. */
import { fileURLToPath } from 'node:url';
import type { Envelope } from '../src/listener/envelope.js';
import { findLogs } from '../src/listener/log/find.js';
import { readLog } from '../src/listener/log/read.js';
import { runIdOf } from '../src/model/run.js';
import { EVENT } from '../src/spark/event-names.js';

/** The events that shufflewatch reads, which are the ones that cost it most. */
export async function recording(name: string): Promise<Envelope[]> {
  const path = fileURLToPath(new URL(`../test/fixtures/corpus/spark-4.1/${name}.zstd`, import.meta.url));
  const envelopes: Envelope[] = [];
  for (const log of await findLogs(path))
    for await (const batch of readLog(log, { knownOnly: true })) envelopes.push(...batch);
  return envelopes.filter(({ name }) => name !== EVENT.logRead);
}

/** The same application with `times` as many tasks in every stage. */
export function widened(events: readonly Envelope[], times: number): Envelope[] {
  return events.flatMap((envelope) => {
    const scaled = (fields: RegExp, offset: number): Envelope => {
      const text = envelope
        .json()
        .replace(fields, (_, field: string, n: string) => `${field}${Number(n) * times + offset}`);
      return { ...envelope, json: () => text };
    };
    if (envelope.name !== EVENT.taskEnd) return scaled(/("Number of Tasks":)(\d+)/g, 0);
    return Array.from({ length: times }, (_, copy) =>
      scaled(/("(?:Task ID|Index|Partition ID)":)(\d+)/g, copy),
    );
  });
}

const ID =
  /("(?:Task ID|Stage ID|Job ID|executionId|rootExecutionId|spark\.sql\.execution\.(?:root\.)?id)":"?)(\d+)/g;
const IDS = /(?<="Stage IDs":\[)[\d,]*/g;

/** The same application running its queries `times` over, as a streaming job or a shared notebook cluster does. */
export function prolonged(events: readonly Envelope[], times: number): Envelope[] {
  const start = events.findIndex(({ name }) => name === EVENT.queryStart);
  const end = events.findLastIndex(({ name }) => name === EVENT.queryEnd) + 1;
  const rounds = Array.from({ length: times }, (_, round) => {
    // No recording has as many ids of any kind as it has events.
    const shift = (id: string): string => String(Number(id) + round * events.length);
    return events.slice(start, end).map((envelope) => ({
      ...envelope,
      json: () =>
        envelope
          .json()
          .replace(ID, (_, field: string, id: string) => field + shift(id))
          .replace(IDS, (ids) => ids.replace(/\d+/g, shift)),
    }));
  });
  return [...events.slice(0, start), ...rounds.flat(), ...events.slice(end)];
}

/** Letters, because a job's identity leaves out the numbers in its name. */
export function jobName(index: number): string {
  return `job-${String(index).replace(/\d/g, (digit) => 'ghijklmnop'.charAt(Number(digit)))}-etl`;
}

/** The events again, as the one run of a job of its own. Only `json()` is adapted, so they are for sending. */
export function* copyOf(events: readonly Envelope[], index: number): Generator<Envelope, void> {
  const appId = `local-${index}`;
  const runId = runIdOf(appId, null, 0);
  const rename = (text: string): string =>
    text
      .replace(/("(?:App Name|spark\.app\.name)":")[^"]*/g, `$1${jobName(index)}`)
      .replace(/("(?:App ID|spark\.app\.id)":")[^"]*/g, `$1${appId}`);
  for (const [seq, envelope] of events.entries()) {
    const json = envelope.name === EVENT.taskEnd ? envelope.json : () => rename(envelope.json());
    yield { ...envelope, runId, appId, seq, json };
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
