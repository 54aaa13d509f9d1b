import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../src/base/user-error.js';

const POM = fileURLToPath(new URL('pom.xml', import.meta.url));
export const CACHE_DIR = fileURLToPath(new URL('../../.cache/kafka', import.meta.url));
/** Named after the POM, so that a change of version fetches again. */
const JARS_DIR = join(
  CACHE_DIR,
  `jars-${createHash('sha256').update(readFileSync(POM)).digest('hex').slice(0, 8)}`,
);

export function jarsAreCached(): boolean {
  return existsSync(JARS_DIR);
}

/** The broker's class path, fetched on first use. */
export async function kafkaClassPath(): Promise<string> {
  if (!jarsAreCached()) await fetchJars();
  return join(JARS_DIR, '*');
}

/** The folder gets its name only when complete, so an interrupted fetch is never taken for a finished one. */
async function fetchJars(): Promise<void> {
  console.error('Fetching Apache Kafka with Maven. This happens once.');
  await mkdir(CACHE_DIR, { recursive: true });
  const staging = await mkdtemp(join(CACHE_DIR, 'fetching-'));
  try {
    const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', `-DoutputDirectory=${staging}`];
    await promisify(execFile)('mvn', ['--batch-mode', '--quiet', '--file', POM, ...goal]);
    await rename(staging, JARS_DIR);
  } catch (error) {
    // Another process may have fetched them meanwhile.
    if (jarsAreCached()) return;
    const mavenError = /\[ERROR\] (.+)/.exec((error as { stdout?: string }).stdout ?? '')?.[1];
    throw new UserError(`Maven could not fetch Apache Kafka: ${mavenError ?? messageOf(error)}`);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
