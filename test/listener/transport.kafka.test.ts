import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import kafkajs, { type Message } from 'kafkajs';
import { expect, it, vi } from 'vitest';
import { startBroker } from '../../scripts/kafka/broker.js';
import type { Envelope } from '../../src/listener/envelope.js';
import { ensureTopic, topicExists, withAdmin } from '../../src/listener/kafka/admin.js';
import { createClient, type KafkaOptions } from '../../src/listener/kafka/client.js';
import { consume, type ConsumeOptions, type Received } from '../../src/listener/kafka/consume/consumer.js';
import { readStream } from '../../src/listener/kafka/consume/stream.js';
import { EventProducer } from '../../src/listener/kafka/producer.js';
import { recordsOf } from '../../src/listener/kafka/record.js';
import { startKafkaProxy } from '../support/kafka-proxy.js';
import { describeWithKafka, publish } from '../support/kafka.js';
import { dataOf, folderOf, FORMATS, readAll, runOf } from './samples.js';

const EVENTUALLY = { timeout: 90_000 };

const ticks = (appId: string, count: number): Envelope[] =>
  runOf(appId, ...Array.from({ length: count - 1 }, (_, tick) => ({ Event: 'Tick', tick })));
const nameOf = ({ appId, seq }: Envelope): string => `${appId}/${seq}`;
const outline = (received: Received): string =>
  received.kind === 'event' ? nameOf(received.envelope) : received.reason;

async function publishRaw(options: KafkaOptions, messages: Message[]): Promise<void> {
  await withAdmin(options, (admin) => ensureTopic(admin, options.topic));
  const producer = createClient(options).producer({
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  await producer.send({ topic: options.topic, messages });
  await producer.disconnect();
}

async function deleteTopic(options: KafkaOptions): Promise<void> {
  await withAdmin(options, async (admin) => {
    await admin.deleteTopics({ topics: [options.topic] });
    await vi.waitUntil(async () => !(await topicExists(admin, options.topic)), EVENTUALLY);
  });
}

/** A consumer that keeps its offsets from one call to the next, as the history does. */
function subscriber(options: KafkaOptions) {
  const group = randomUUID();
  const offsets = new Map<number, string>();
  const received: Received[] = [];
  const logged: string[] = [];
  const run = (overrides: Partial<ConsumeOptions> = {}): Promise<void> =>
    consume({
      ...options,
      group,
      until: 'caught-up',
      signal: new AbortController().signal,
      log: (message) => logged.push(message),
      storedOffset: (partition) => offsets.get(partition),
      onBatch({ partition, records, nextOffset }) {
        received.push(...records);
        offsets.set(partition, nextOffset);
      },
      ...overrides,
    });
  return {
    received,
    logged,
    run,
    async catchUp(): Promise<string[]> {
      await run();
      return received.splice(0).map(outline);
    },
    async whileFollowing(scenario: () => Promise<void>): Promise<void> {
      const stop = new AbortController();
      const onReady = vi.fn();
      const following = run({ until: 'aborted', signal: stop.signal, onReady });
      const playing = vi.waitFor(() => expect(onReady).toHaveBeenCalled(), EVENTUALLY).then(scenario);
      await Promise.all([following, playing.finally(() => stop.abort())]);
    },
    sees: (name: string) => vi.waitFor(() => expect(received.map(outline)).toContain(name), EVENTUALLY),
  };
}

describeWithKafka('events through Kafka', (kafka) => {
  const newTopic = (): KafkaOptions => ({ brokers: kafka.brokers, topic: kafka.newTopic() });

  it('delivers a real log exactly as reading the file does', async () => {
    const options = newTopic();
    const { envelopes } = await readAll(join(FORMATS, 'app.zstd'));
    await publish(options, envelopes, true);

    const reader = subscriber(options);
    await reader.run();
    const essence = (envelope: Envelope) => ({ ...dataOf(envelope), event: envelope.event?.Event });
    expect(
      reader.received.map((got) => got.kind === 'event' && [essence(got.envelope), got.backfill]),
    ).toEqual(envelopes.map((envelope) => [essence(envelope), true]));
  });

  it.each(['snappy', 'lz4', 'zstd'])('reads batches that the broker compressed with %s', async (value) => {
    const options = newTopic();
    const topics = [{ topic: options.topic, configEntries: [{ name: 'compression.type', value }] }];
    await withAdmin(options, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
    const sent = ticks('a', 2000);
    await publish(options, sent);
    expect(await subscriber(options).catchUp()).toEqual(sent.map(nameOf));
  });

  it('carries an event far above the broker limit, and many that only together exceed it', async () => {
    const options = newTopic();
    const noise = (bytes: number) => ({ Event: 'Noise', text: `é${randomBytes(bytes).toString('hex')}` });
    const sent = runOf('a', noise(12_000_000), ...Array.from({ length: 40 }, () => noise(50_000)));
    await publish(options, sent);

    const reader = subscriber(options);
    await reader.run();
    const intact = reader.received.map(
      (got, at) => got.kind === 'event' && got.envelope.json() === sent[at]?.json(),
    );
    expect(intact).toEqual(sent.map(() => true));
  });

  it('sends uncompressed, within the size limit of Event Hubs, once a broker has refused gzip', async () => {
    const options = newTopic();
    const proxy = await startKafkaProxy(options.brokers[0], { refusesCompressionOn: options.topic });
    const sent = [...runOf('a', { Event: 'Big', text: 'x '.repeat(1_500_000) }), ...ticks('b', 10_000)];
    await publish({ ...options, brokers: [proxy.address] }, sent, true);

    expect(await subscriber(options).catchUp()).toEqual(sent.map(nameOf));
    const [first, ...later] = proxy.batches;
    expect(first.isCompressed).toBe(true);
    expect(later.length).toBeGreaterThan(5);
    expect(
      later.filter(({ isCompressed, requestBytes }) => isCompressed || requestBytes > 1_046_528),
    ).toEqual([]);
  });

  it('keeps the order of sends that overlap', async () => {
    const options = newTopic();
    const sent = ticks('a', 50);
    const producer = await EventProducer.connect(options);
    await Promise.all([...sent.map((one) => producer.send([one], { backfill: false })), producer.close()]);
    expect(await subscriber(options).catchUp()).toEqual(sent.map(nameOf));
  });

  it('lets several clients create the same topic at once', async () => {
    const options = newTopic();
    await Promise.all(['a', 'b', 'c'].map((appId) => publish(options, ticks(appId, 1))));
    expect((await subscriber(options).catchUp()).sort()).toEqual(['a/0', 'b/0', 'c/0']);
  });

  it('rejects a record that is not an event and goes on', async () => {
    const options = newTopic();
    await publishRaw(options, [{ value: 'hello' }]);
    await publish(options, ticks('a', 1));
    expect(await subscriber(options).catchUp()).toEqual(['it has no sw-version header', 'a/0']);
  });

  it('resumes every partition after what was stored', async () => {
    const options = newTopic();
    await withAdmin(options, (admin) =>
      admin.createTopics({ topics: [{ topic: options.topic, numPartitions: 3 }], waitForLeaders: false }),
    );
    const runs = ['a', 'b', 'c', 'd', 'e'].map((appId) => ticks(appId, 4));
    const reader = subscriber(options);
    expect(await reader.catchUp()).toEqual([]);

    for (const half of [runs.flatMap((run) => run.slice(0, 2)), runs.flatMap((run) => run.slice(2))]) {
      await publish(options, half);
      expect((await reader.catchUp()).sort()).toEqual(half.map(nameOf));
    }
    expect(await reader.catchUp()).toEqual([]);
    expect(reader.logged).toEqual([]);
  });

  it('joins a value whose last part arrives after a restart', async () => {
    const options = newTopic();
    const parts = recordsOf(runOf('a', { Event: 'Big', text: 'x'.repeat(600_000) })[1]!, false);
    const reader = subscriber(options);
    await publishRaw(options, parts.slice(0, 1));
    await publish(options, ticks('b', 1));
    expect(await reader.catchUp()).toEqual(['b/0']);
    await publishRaw(options, parts.slice(1));
    expect(await reader.catchUp()).toEqual(['a/1']);
  });

  it.each([1, 2, 3, 9])('reads all %i events of a topic created again after 3 were read', async (count) => {
    const options = newTopic();
    const reader = subscriber(options);
    await publish(options, ticks('old', 3));
    await reader.catchUp();
    await deleteTopic(options);
    await publish(options, ticks('new', count));

    expect(await reader.catchUp()).toEqual(ticks('new', count).map(nameOf));
    expect(reader.logged).toEqual([expect.stringContaining('Reading it from the beginning')]);
  });

  it.each([1, 9])(
    'follows a topic that is created again while it reads and gets %i events',
    async (count) => {
      const options = newTopic();
      const reader = subscriber(options);
      await reader.whileFollowing(async () => {
        await publish(options, ticks('old', 3));
        await reader.sees('old/2');
        await withAdmin(options, (admin) => admin.deleteTopics({ topics: [options.topic] }));
        await vi.waitFor(() => publish(options, ticks('new', count)), EVENTUALLY);
        await reader.sees(`new/${count - 1}`);
      });
      expect(reader.received.map(outline)).toEqual([...ticks('old', 3), ...ticks('new', count)].map(nameOf));
    },
  );

  it('says which offsets retention deleted before they were read', async () => {
    const options = newTopic();
    const sent = ticks('a', 7);
    const reader = subscriber(options);
    await publish(options, sent.slice(0, 2));
    await reader.catchUp();
    await publish(options, sent.slice(2));
    await withAdmin(options, async (admin) => {
      // kafkajs deletes records only from a topic that this connection has looked up.
      await admin.fetchTopicOffsets(options.topic);
      await admin.deleteTopicRecords({ topic: options.topic, partitions: [{ partition: 0, offset: '5' }] });
    });

    expect(await reader.catchUp()).toEqual(['a/5', 'a/6']);
    expect(reader.logged).toEqual([expect.stringContaining('Offsets 2 to 4 of partition 0 are gone')]);
  });

  it('ends with the error of a handler that throws, and offers the batch again next time', async () => {
    const options = newTopic();
    await publish(options, ticks('a', 2));
    const reader = subscriber(options);
    const error = new Error('The disk is full.');
    const onBatch = vi.fn(() => {
      throw error;
    });

    await expect(reader.run({ onBatch })).rejects.toBe(error);
    expect(onBatch).toHaveBeenCalledOnce();
    expect(await reader.catchUp()).toEqual(['a/0', 'a/1']);
  });

  it('survives a restart of the broker, as does the producer', async () => {
    const dataDir = folderOf();
    let broker = await startBroker({ dataDir });
    const options = { brokers: [broker.address], topic: 'events' };
    const sent = ticks('a', 4);
    const reader = subscriber(options);
    const producer = await EventProducer.connect(options);
    const send = (envelopes: Envelope[]) => producer.send(envelopes, { backfill: false });
    try {
      await reader.whileFollowing(async () => {
        await send(sent.slice(0, 2));
        await reader.sees('a/1');
        await broker.stop();
        await expect(send(sent.slice(2))).rejects.toThrow(`Cannot publish to Kafka at ${broker.address}`);
        broker = await startBroker({ dataDir, port: Number(broker.address.split(':')[1]) });
        await send(sent.slice(2));
        await reader.sees('a/3');
      });
    } finally {
      await producer.close();
      await broker.stop();
    }
    expect(reader.received.map(outline)).toEqual(sent.map(nameOf));
    expect(reader.logged.at(-1)).toBe('Reading from Kafka again.');
  });

  it('streams to the present end, or until the reader leaves, and keeps no group', async () => {
    const options = newTopic();
    const sent = ticks('a', 4);
    await publish(options, sent.slice(0, 3));

    const present: string[] = [];
    for await (const received of readStream({ ...options, follow: false })) present.push(outline(received));
    expect(present).toEqual(['a/0', 'a/1', 'a/2']);

    const groups = async (): Promise<string[]> =>
      (await withAdmin(options, (admin) => admin.listGroups())).groups.map(({ groupId }) => groupId);
    const followed: string[] = [];
    let ownGroups: string[] = [];
    for await (const received of readStream({ ...options, follow: true })) {
      if (followed.push(outline(received)) === 3) await publish(options, sent.slice(3));
      if (followed.length < 4) continue;
      ownGroups = (await groups()).filter((group) => group.startsWith('shufflewatch-reader-'));
      break;
    }
    expect(followed).toEqual(sent.map(nameOf));
    expect(ownGroups).not.toEqual([]);
    // Other test files may be streaming too, and their groups go when they finish.
    await vi.waitFor(
      async () => expect((await groups()).filter((id) => ownGroups.includes(id))).toEqual([]),
      EVENTUALLY,
    );
  });

  it('does not create a misspelt topic just to print it', async () => {
    const options = newTopic();
    await expect(readStream({ ...options, follow: false }).next()).rejects.toThrow(
      `has no topic ${options.topic}`,
    );
  });
});
