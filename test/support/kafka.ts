import { randomUUID } from 'node:crypto';
import { describe, expect, inject, vi } from 'vitest';
import { freePorts, LOOPBACK } from '../../scripts/kafka/ports.js';
import type { Envelope } from '../../src/listener/envelope.js';
import { withAdmin } from '../../src/listener/kafka/admin.js';
import { createClient, type KafkaOptions } from '../../src/listener/kafka/client.js';
import { EventProducer } from '../../src/listener/kafka/producer.js';

export interface TestKafka {
  readonly brokers: string[];
  /** A name that no other test uses. The topic itself does not exist yet. */
  newTopic(): string;
}

/** A suite on the shared real broker. It is skipped where Java or Maven is missing. */
export function describeWithKafka(name: string, suite: (kafka: TestKafka) => void): void {
  if (!expect.getState().testPath?.endsWith('.kafka.test.ts'))
    throw new Error('The broker is started only for files named *.kafka.test.ts.');
  const broker = inject('kafkaBroker');
  describe.skipIf(!broker)(name, () => {
    suite({ brokers: broker ? [broker] : [], newTopic: () => `test-${randomUUID()}` });
  });
}

/** A loopback address that we have just opened and closed, so nothing listens there. */
export async function addressOfNoBroker(): Promise<string> {
  const [port] = await freePorts(0);
  return `${LOOPBACK}:${port}`;
}

/** The limit only catches a hang. */
export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 100_000, interval: 200 });

export async function createTopic(options: KafkaOptions, numPartitions = 1): Promise<void> {
  const topics = [{ topic: options.topic, numPartitions }];
  await withAdmin(options, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
}

export async function publish(options: KafkaOptions, envelopes: Envelope[], backfill = false): Promise<void> {
  const producer = await EventProducer.connect(options);
  await producer.send(envelopes, { backfill }).finally(() => producer.close());
}

/** A topic of one partition as an outside consumer reads it, with none of our own redaction on the way. */
export async function rawRecords(options: KafkaOptions) {
  const { topic } = options;
  const [{ high }] = await withAdmin(options, (admin) => admin.fetchTopicOffsets(topic));
  const records: { key: string; value: string }[] = [];
  const consumer = createClient(options).consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message }) =>
      void records.push({ key: String(message.key), value: String(message.value) }),
  });
  await eventually(() => expect(records.length).toBeGreaterThanOrEqual(Number(high)));
  await consumer.disconnect();
  return records;
}

/** For each key of the findings topic, the record with the highest revision. */
export async function publishedFindings(options: KafkaOptions) {
  const records = await rawRecords({ ...options, topic: `${options.topic}.findings` });
  const findings = records.map(({ key, value }) => ({ key, ...JSON.parse(value) }));
  findings.sort((a, b) => a.revision - b.revision);
  return [...new Map(findings.map((finding) => [finding.key, finding])).values()];
}
