/** Runs the rules and the tests that docs/architecture.md shows, so that the page stays true. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';

const ROOT = resolve(import.meta.dirname, '../..');
const page = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8');
const blocks = [...page.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);

const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

for (const [index, name] of ['slow-listing', 'lost-executors'].entries()) {
  const asIfIn = (place: string, code: string) =>
    code.replace(/from '(\.[^']+)'/g, (_, path) =>
      path.endsWith(`${name}.js`)
        ? `from './${name}.ts'`
        : `from '${resolve(ROOT, place, path).replace(/js$/, 'ts')}'`,
    );
  const [rule, tests] = blocks.slice(2 * index);
  writeFileSync(join(folder, `${name}.ts`), asIfIn('src/analyzers/rules/family', rule));
  writeFileSync(join(folder, `${name}-tests.ts`), asIfIn('test/analyzers', tests));
  await import(join(folder, `${name}-tests.ts`));
}
