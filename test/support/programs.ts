/** How a test gets the programs that `npm test` has found or installed. docs/testing.md lists them. */
import { basename } from 'node:path';
import { expect } from 'vitest';
import { testPrograms } from '../../scripts/set-up/programs.js';
import { reportSkipped } from './skipping.js';

/** Puts the programs on the PATH of this test file. If one is missing it says why, and in CI it throws. */
export function hasPrograms(...names: string[]): boolean {
  const file = basename(expect.getState().testPath);
  if (!/\.\w+\.test\.ts$/.test(file))
    throw new Error(`"npm run test:quick" would run ${file}. End its name with .${names[0]}.test.ts.`);
  const problem = names.map((name) => testPrograms.use(name).problem).find(Boolean);
  if (problem) reportSkipped(`tests in ${file}`, problem);
  return !problem;
}
