/** `npm run kafka`: runs the local broker until it is interrupted. */
import { once } from 'node:events';
import { join } from 'node:path';
import { UserError } from '../../src/base/user-error.js';
import { startBroker } from './broker.js';
import { CACHE_DIR } from './jars.js';

const PORT = 9092;

async function serve(): Promise<void> {
  // By default, these signals would end this process and leave Java running.
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interruption.abort();
    });
  }
  const interrupted = once(interruption.signal, 'abort').then(() => undefined);

  const dataDir = join(CACHE_DIR, 'data');
  const broker = await startBroker({ port: PORT, dataDir });
  console.log(`Kafka is ready on ${broker.address}, with its data in ${dataDir}. Press Ctrl+C to stop it.`);

  const logTail = await Promise.race([interrupted, broker.exited]);
  if (logTail !== undefined) throw new UserError(`Kafka stopped by itself. Its log ends:\n${logTail}`);
  await broker.stop();
}

try {
  await serve();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
