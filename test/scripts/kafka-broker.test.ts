import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { missingPrerequisite } from '../../scripts/kafka/broker.js';
import { freePorts } from '../../scripts/kafka/ports.js';
import { ProgramCache } from '../../scripts/set-up/program-cache.js';
import { PROGRAMS } from '../../scripts/set-up/programs.js';
import { scratchFolder } from '../support/scratch.js';

test('without Java, the local broker says how to install it', () => {
  vi.stubEnv('PATH', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const emptyCache = new ProgramCache(scratchFolder(), PROGRAMS, process.env);
  expect(missingPrerequisite(emptyCache)).toMatch(/needs Java 17.*npm run setup:test/);
});

test('the local broker says when its port is taken', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await expect(freePorts(port, 0)).rejects.toThrow(`Port ${port} of 127.0.0.1 is in use`);
});
