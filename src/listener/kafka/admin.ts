import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from 'kafkajs';
import { createClient, isTransient, kafkaFailure, type KafkaOptions } from './client.js';

const LEADER_POLLS = 50;
const LEADER_POLL_MS = 200;

/** Runs `use` with an admin connection. Any failure becomes a UserError that names the brokers. */
export async function withAdmin<T>(options: KafkaOptions, use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = createClient(options).admin();
  let action = 'reach';
  try {
    await admin.connect();
    action = `use topic ${options.topic} of`;
    return await use(admin);
  } catch (error) {
    throw kafkaFailure(action, options, error);
  } finally {
    await admin.disconnect();
  }
}

export async function topicExists(admin: Admin, topic: string): Promise<boolean> {
  return (await admin.listTopics()).includes(topic);
}

/** Checks for the topic first, so that a topic that already exists needs no permission to create one. */
export async function ensureTopic(admin: Admin, topic: string): Promise<void> {
  // Losing a race to create it is no error. Partitions and replicas are the broker's defaults.
  if (!(await topicExists(admin, topic)))
    await admin.createTopics({ topics: [{ topic }], waitForLeaders: false });

  // A KRaft broker confirms a topic before it serves it, in a way that `waitForLeaders` does not expect.
  for (let poll = 1; ; poll++) {
    try {
      await admin.fetchTopicOffsets(topic);
      return;
    } catch (error) {
      if (poll === LEADER_POLLS || !isTransient(error)) throw error;
      await sleep(LEADER_POLL_MS);
    }
  }
}
