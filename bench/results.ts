/**
 * What `run` costs on a result of one and of ten million rows, as a table and as JSON.
 *
 *   npx tsx bench/results.ts [bundled | spark] [MAIN]
 *
 * MAIN is the `dist/cli/main.js` of another build to measure.
 */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { printRow } from './measure.js';

const [engine = 'bundled', main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))] =
  process.argv.slice(2);

/** Node cannot ask what its children used. The peak is that of the largest process, which on Spark is the JVM. */
const MEASURE = `
import json, resource, subprocess, sys, time
began = time.time()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([status, time.time() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))`;

const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-bench-'));
try {
  printRow('', 'status', 'seconds', 'CPU seconds', 'peak MiB');
  for (const millions of [1, 10]) {
    const sql = `SELECT id, concat('customer-', id) AS name, id * 0.5D AS amount FROM range(${millions * 1e6})`;
    writeFileSync(join(folder, 'job.sql'), sql);
    for (const flags of [[], ['--json']]) {
      const command = [process.execPath, resolve(main), 'run', 'job.sql', '--engine', engine, ...flags];
      const { stdout } = spawnSync('python3', ['-c', MEASURE, ...command], { cwd: folder, encoding: 'utf8' });
      const [status, ...figures] = JSON.parse(stdout) as number[];
      printRow(`${millions} million rows ${flags.join()}`, String(status), ...figures);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
