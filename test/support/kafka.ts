import { randomUUID } from 'node:crypto';
import { describe, expect, inject } from 'vitest';
import { freePorts, LOOPBACK } from '../../scripts/kafka/ports.js';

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
