import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { KafkaSink } from '../../src/app/sinks/kafka-sink.js';
import { SafetyCopy } from '../../src/app/sinks/safety-copy.js';
import { fileOf, folderOf, runOf } from '../listener/samples.js';

/** It accepts connections, and never answers. */
async function hungBroker() {
  const server = createServer((socket) => socket.resume().on('error', () => undefined));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { brokers: [`127.0.0.1:${(server.address() as AddressInfo).port}`], topic: 'events' };
}

test('a finished job stops waiting for a broker that hangs', async () => {
  const sink = new KafkaSink(await hungBroker(), { bufferBytes: 10_000, closingMs: 200 });
  sink.write(runOf('a'));
  expect(await sink.close()).toContain('did not take the events within 200 ms');
});

test('the buffer has a bound, past which the sink gives up', async () => {
  const sink = new KafkaSink(await hungBroker(), { bufferBytes: 1024, closingMs: 60_000 });
  for (let round = 0; round < 20; round++) sink.write(runOf('a'));
  expect(await sink.close()).toContain('fell more than 1 KiB behind');
});

test('a safety copy that cannot be moved stays where it was written', () => {
  vi.stubEnv('TMPDIR', folderOf());
  onTestFinished(() => void vi.unstubAllEnvs());
  const copy = new SafetyCopy();
  const [start] = runOf('a');
  copy.write([start]);
  const { path } = copy.keepIn(join(fileOf(''), 'below-a-file'));
  expect(readFileSync(path, 'utf8')).toBe(`${start.json()}\n`);
});

test('a disk failure loses the safety copy but does not fail the job', () => {
  const folder = folderOf();
  vi.stubEnv('TMPDIR', join(folder, 'missing'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const copy = new SafetyCopy();
  copy.write(runOf('a'));
  expect(copy.keepIn(folder)).toEqual({ fault: expect.stringContaining('no such file') });
});
