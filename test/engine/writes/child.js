/** Runs SQL in a process of its own, which may signal itself at one of its steps or give up root first. */
import Database from 'better-sqlite3';
import { writeSync } from 'node:fs';
import { Session } from '../../../dist/engine/index.js';
import { onStep } from './steps.js';

const { sql, settings, signal, at, only, uid } = JSON.parse(process.argv[2]);
const session = new Session({ appName: 'child', settings });

if (uid !== undefined) {
  // The other user may be unable to read the project's own files.
  new Database(':memory:').close();
  process.setuid(uid);
}

let steps = 0;
onStep((change, path, target) => {
  if (only && !(change === 'rename' && new RegExp(only).test(`${path} ${target}`))) return;
  if (steps++ !== at) return;
  writeSync(1, 'signalled\n');
  process.kill(process.pid, signal);
});

try {
  for await (const result of session.script(sql)) console.log(JSON.stringify(result.rows()));
} catch (error) {
  console.log(error.message);
  process.exitCode = 1;
}
await session.stop();
