import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { redact } from '../../src/listener/redaction/redact.js';
import { scrubText } from '../../src/listener/redaction/scrub-text.js';
import { LINES } from '../listener/samples.js';
import { PLAN_SPELLINGS, SCAN, secrets, SQL_SPELLINGS, sqlString } from '../listener/secret-spellings.js';
import { VECTORS } from '../listener/vectors.js';

const PROJECT = fileURLToPath(new URL('../../spark-listener', import.meta.url));
export const JAR = join(PROJECT, 'target/shufflewatch-listener.jar');

/** Builds the jar and runs its own tests, which also get our answers to random text and to a real log. */
export async function buildJar(folder: string): Promise<void> {
  const vectors = join(folder, 'vectors.json');
  const texts = [...randomTexts(), ...secretComparisons()].map((text) => [text, scrubText(text)]);
  const events = LINES.map((line, index) => {
    const event = JSON.parse(line);
    return { about: `line ${index + 1} of a real log`, event, redacted: redact(event) };
  });
  writeFileSync(
    vectors,
    JSON.stringify({
      ...VECTORS,
      texts: [...VECTORS.texts, ...texts],
      events: [...VECTORS.events, ...events],
    }),
  );
  await promisify(execFile)('mvn', ['-B', '-q', '-f', PROJECT, 'package', `-Dvectors=${vectors}`], {
    env: { ...process.env, MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} -XX:TieredStopAtLevel=1` },
  }).catch(({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)));
}

/** The vectors' texts, cut up and spliced, reach the corners of the patterns as random letters would not. */
function randomTexts(): string[] {
  const known: string[] = [...VECTORS.texts.map(([text]) => text), ...VECTORS.harmlessTexts];
  const words = known.flatMap((text) => text.match(/\w+|[^]/g));
  const splice = fc
    .tuple(fc.constantFrom(...known), fc.nat(40), fc.nat(60))
    .map(([text, from, length]) => text.slice(from, from + length));
  const piece = fc.oneof(splice, fc.constantFrom(...known), fc.constantFrom(...words, 'é', '\r\n', '\t'));
  return fc.sample(fc.string({ unit: piece, maxLength: 8 }), { seed: 1, numRuns: 10_000 });
}

function secretComparisons(): string[] {
  return fc
    .sample(secrets, { seed: 1, numRuns: 50 })
    .flatMap((secret) => [
      ...PLAN_SPELLINGS.map((plan) => `${plan.replaceAll('§', () => secret)}\n+- ${SCAN}`),
      ...SQL_SPELLINGS.map((sql) => sql.replaceAll('§', () => sqlString(secret))),
    ]);
}
