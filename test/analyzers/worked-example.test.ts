/** Runs the rule and the tests that docs/architecture.md shows, so that the page stays true. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';

const ROOT = resolve(import.meta.dirname, '../..');
const page = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8');
const [rule, tests] = [...page.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);

const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const asIfIn = (place: string, code: string) =>
  code.replace(/from '(\.[^']+)'/g, (_, path) =>
    path.endsWith('slow-listing.js')
      ? "from './rule.ts'"
      : `from '${resolve(ROOT, place, path).replace(/js$/, 'ts')}'`,
  );

writeFileSync(join(folder, 'rule.ts'), asIfIn('src/analyzers/rules/files', rule));
writeFileSync(join(folder, 'tests.ts'), asIfIn('test/analyzers', tests));
await import(join(folder, 'tests.ts'));
