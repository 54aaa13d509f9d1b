import { setTimeout as sleep } from 'node:timers/promises';
import { ensureTopic, withAdmin } from '../admin.js';
import { isTransient, kafkaFailure } from '../client.js';
import { registerCodecs } from './compression.js';
import { ConsumerSession, type Outcome, type SessionOptions } from './session.js';

export type { ReceivedBatch } from './partition-reader.js';
export type { Received } from '../record.js';
export type ConsumeOptions = SessionOptions;

/** A command that is meant to finish gives up after this many failures in a row. A service never does. */
const MAX_FAILURES = 5;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

/**
 * Passes the topic's events to `onBatch`, in order within each partition, and reconnects when a broker restarts.
 * The caller keeps the offsets: none is committed to Kafka.
 * @throws UserError if Kafka is down at the start, or gives an error that retrying cannot fix.
 */
export async function consume(options: ConsumeOptions): Promise<void> {
  const { signal, log } = options;
  registerCodecs();
  await withAdmin(options, (admin) => ensureTopic(admin, options.topic));

  let joins = 0;
  let failures = 0;
  const onReady = (): void => {
    if (joins++ === 0) options.onReady?.();
    else if (failures > 0) log('Reading from Kafka again.');
    failures = 0;
  };

  while (!signal.aborted) {
    const outcome = await runSession({ ...options, onReady });
    if (outcome.kind === 'done') return;
    if (outcome.kind === 'caller-failed') throw outcome.error;
    if (options.disconnectSignal?.aborted) return;

    const failure = kafkaFailure('read from', options, outcome.error);
    if (!isTransient(failure) || (++failures >= MAX_FAILURES && options.until === 'caught-up')) throw failure;
    // A new broker refuses the first join while it sets up its coordinator, which is not worth logging.
    if (joins > 0 || failures > 1) log(`${failure.message} Trying again.`);
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
    await sleep(pause, undefined, { signal }).catch(() => undefined);
  }
}

async function runSession(options: SessionOptions): Promise<Outcome> {
  try {
    return await withAdmin(options, async (admin) => {
      // The topic may have been deleted since the last session.
      await ensureTopic(admin, options.topic);
      return new ConsumerSession(options, admin).run();
    });
  } catch (error) {
    return { kind: 'kafka-failed', error };
  }
}
