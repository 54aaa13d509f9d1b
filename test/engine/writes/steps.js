/** Calls back before each call that changes the file system. It is JavaScript so that a plain child can load it. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const CHANGES = ['mkdir', 'rename', 'rm', 'rmdir', 'unlink', 'writeFile', 'chmod', 'fsync'];

let listener;

for (const change of CHANGES) {
  const real = fs[`${change}Sync`];
  fs[`${change}Sync`] = (...parameters) => {
    const current = listener;
    // What the listener itself does is no step.
    listener = undefined;
    try {
      current?.(change, ...parameters);
    } finally {
      listener = current;
    }
    return real(...parameters);
  };
}
syncBuiltinESMExports();

export function onStep(next) {
  listener = next;
}
