import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import type { Envelope } from '../../src/listener/envelope.js';
import { findLogs } from '../../src/listener/log/find.js';
import { readLog, type ReadOptions } from '../../src/listener/log/read.js';
import { RunStamper } from '../../src/listener/run-stamper.js';
import { EVENT, type ListenerEvent } from '../../src/spark/events/event-names.js';

/** One application on Spark 4.1, in each format that Spark writes. */
export const FORMATS = fileURLToPath(new URL('../fixtures/formats', import.meta.url));
export const fixture = (name: string): Buffer => readFileSync(join(FORMATS, name));
export const PLAIN = gunzipSync(fixture('app.gz'));
export const LINES = PLAIN.toString().trimEnd().split('\n');

export const START = { Event: EVENT.applicationStart, 'App ID': 'app-1', 'App Name': 'etl', Timestamp: 1000 };

/** A run of a start and then these events. */
export function runOf(appId: string, ...events: ListenerEvent[]): Envelope[] {
  const stamper = new RunStamper(appId);
  return [{ ...START, 'App ID': appId }, ...events].flatMap((event) => stamper.push(event));
}

/** A folder with these files in it, which lasts until the test ends. */
export function folderOf(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

export const fileOf = (contents: string | Buffer): string => join(folderOf({ log: contents }), 'log');
export const textOf = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

/** All that is read from the first log at a path. */
export async function readAll(path: string, options?: ReadOptions) {
  const [log] = await findLogs(path);
  const envelopes: Envelope[] = [];
  for await (const batch of readLog(log!, options)) envelopes.push(...batch);
  const account = envelopes.at(-1)?.event;
  if (account?.Event !== EVENT.logRead) throw new Error('The read did not end with its account.');
  const lines = envelopes.slice(0, -1).map((envelope) => envelope.json());
  return { envelopes, lines, count: account.events, problems: account.problems };
}

/** An envelope as plain data, for comparing. */
export const dataOf = (envelope: Envelope) => ({ ...envelope, json: envelope.json() });
