/** A broker, a topic and the built `watch`, all on loopback and removed afterwards. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startBroker } from '../scripts/kafka/broker.js';
import { withAdmin } from '../src/listener/kafka/admin.js';
import type { KafkaOptions } from '../src/listener/kafka/client.js';
import { EventProducer } from '../src/listener/kafka/producer.js';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const PARTITIONS = 4;

export interface Rig {
  readonly kafka: KafkaOptions;
  readonly producer: EventProducer;
  readonly folder: string;
}

export interface Watch {
  stop(): void;
  readonly ended: Promise<NodeJS.ResourceUsage>;
}

export async function withRig(use: (rig: Rig) => Promise<void>): Promise<void> {
  const broker = await startBroker();
  const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-bench-'));
  const kafka = { brokers: [broker.address], topic: 'bench' };
  try {
    const topics = [{ topic: kafka.topic, numPartitions: PARTITIONS }];
    await withAdmin(kafka, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
    const producer = await EventProducer.connect(kafka);
    await use({ kafka, producer, folder }).finally(() => producer.close());
  } finally {
    await broker.stop();
    rmSync(folder, { recursive: true });
  }
}

/** `watch` gets no environment but `env`, so that the developer's Slack settings cannot reach it. */
export function startWatch(
  { kafka, folder }: Rig,
  flags: readonly string[],
  env: NodeJS.ProcessEnv = {},
): Watch {
  const reportUsage = `data:text/javascript,import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));`;
  const args = ['watch', '--brokers', kafka.brokers.join(), '--topic', kafka.topic, ...flags];
  const child = spawn(process.execPath, ['--import', reportUsage, MAIN, ...args], {
    cwd: folder,
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = once(child, 'close').then(([status]) => {
    if (status !== 0) throw new Error(`watch ended with status ${String(status)}`);
    return JSON.parse(readFileSync(join(folder, 'usage.json'), 'utf8')) as NodeJS.ResourceUsage;
  });
  return { stop: () => child.kill('SIGTERM'), ended };
}
