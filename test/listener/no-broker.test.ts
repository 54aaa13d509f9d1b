import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/base/user-error.js';
import type { KafkaOptions } from '../../src/listener/kafka/client.js';
import { consume } from '../../src/listener/kafka/consume/consumer.js';
import { readStream } from '../../src/listener/kafka/consume/stream.js';
import { EventProducer } from '../../src/listener/kafka/producer.js';
import { addressOfNoBroker } from '../support/kafka.js';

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
