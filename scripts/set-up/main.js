/**
 * Lets `npm start` and `npm test` work on a fresh clone. It installs the npm dependencies and, with `--programs`, the
 * programs that the tests run. This folder is plain JavaScript, since it runs before TypeScript is installed.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { PROGRAMS, testPrograms } from './programs.js';

/** @param {string} path */
const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

async function installDependencies() {
  // npm writes the second file last, so it also reveals an install that was interrupted.
  if (modifiedAt('package-lock.json') <= modifiedAt('node_modules/.package-lock.json')) return;
  console.error('Installing dependencies. If SQLite and zstd have to be compiled, this takes a few minutes.');
  const npm = spawn('npm install --include=dev', {
    shell: true,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  const [status] = await once(npm, 'close');
  if (status !== 0) process.exitCode = 1;
}

async function installPrograms() {
  const isRequired = process.env.CI === 'true';
  const problems = new Set();
  // One at a time, since each may need those before it.
  for (const name of Object.keys(PROGRAMS)) {
    const { problem } = await testPrograms.install(name, console.error);
    if (problem !== undefined) problems.add(problem);
  }
  for (const problem of problems) {
    console.error(`${isRequired ? 'CI must run every test.' : 'Some tests will be skipped.'} ${problem}`);
    if (isRequired) process.exitCode = 1;
  }
}

// Compiling SQLite takes one core for minutes, so the programs are installed at the same time.
await Promise.all([installDependencies(), process.argv.includes('--programs') && installPrograms()]);
