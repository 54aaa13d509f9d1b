import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { missingPrerequisite } from '../../scripts/kafka/broker.js';
import { freePorts } from '../../scripts/kafka/ports.js';
import type { KafkaOptions } from '../../src/listener/kafka/client.js';
import { consume } from '../../src/listener/kafka/consumer.js';
import { EventProducer } from '../../src/listener/kafka/producer.js';
import { readStream } from '../../src/listener/kafka/stream.js';
import { UserError } from '../../src/base/user-error.js';
import { addressOfNoBroker } from '../support/kafka.js';
import { folderOf } from './samples.js';

describe('without a broker', () => {
  const watch = (options: KafkaOptions) =>
    consume({
      ...options,
      group: 'group',
      until: 'aborted',
      signal: new AbortController().signal,
      storedOffset: () => undefined,
      onBatch: () => expect.unreachable(),
      log: expect.unreachable,
    });

  it.each([
    ['the producer', (options: KafkaOptions) => EventProducer.connect(options)],
    ['the consumer', watch],
    ['the stream', (options: KafkaOptions) => readStream({ ...options, follow: true }).next()],
  ])('%s names the address that it could not reach', async (_, connect) => {
    const address = await addressOfNoBroker();
    const error = await connect({ brokers: [address], topic: 'events' }).catch((error: unknown) => error);
    expect(error).toBeInstanceOf(UserError);
    expect(String(error)).toMatch(new RegExp(`Cannot reach Kafka at ${address}: .*ECONNREFUSED`));
  });

  it('a misspelt address or topic is refused before any connection', async () => {
    const brokers = [await addressOfNoBroker()];
    await expect(EventProducer.connect({ brokers: ['no port'], topic: 'a' })).rejects.toThrow(
      'Write HOST:PORT',
    );
    await expect(EventProducer.connect({ brokers, topic: 'a b' })).rejects.toThrow('not a Kafka topic name');
  });
});

describe('the local broker', () => {
  it('says what to install when Java is missing', () => {
    vi.stubEnv('PATH', folderOf());
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(missingPrerequisite()).toContain('Install OpenJDK 17');
  });

  it('says when its port is taken', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    await expect(freePorts(port, 0)).rejects.toThrow(`Port ${port} of 127.0.0.1 is in use`);
  });
});
