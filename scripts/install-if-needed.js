// Lets `npm start` and `npm test` work on a fresh clone. Plain JavaScript, as nothing is installed yet.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes the second file last, so it also reveals an install that was interrupted.
if (modifiedAt('package-lock.json') > modifiedAt('node_modules/.package-lock.json')) {
  console.error(
    'Installing dependencies. Where SQLite and zstd have to be compiled, this takes a few minutes.',
  );
  execSync('npm install --include=dev', { stdio: ['ignore', process.stderr, process.stderr] });
}
