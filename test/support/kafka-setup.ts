/** Starts the one real broker that all Kafka tests share. */
import type { TestProject } from 'vitest/node';
import { missingPrerequisite, startBroker } from '../../scripts/kafka/broker.js';
import { reportSkipped } from './skipping.js';

declare module 'vitest' {
  interface ProvidedContext {
    /** Absent where the broker cannot run. */
    kafkaBroker?: string;
  }
}

export default async function setUp(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  const missing = missingPrerequisite();
  if (missing) {
    reportSkipped('Kafka tests', missing);
    return undefined;
  }
  const broker = await startBroker();
  project.provide('kafkaBroker', broker.address);
  return () => broker.stop();
}
