/**
 * Has `verify` try our own advice on each recorded job whose remedy is settings.
 *
 *   npx tsx bench/remedies.ts bundled|spark [PATTERN]
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '../src/app/config.js';
import type { Engine } from '../src/jobs/engine.js';
import { openEngine } from '../src/jobs/open-engine.js';
import { verify } from '../src/jobs/verify/verify.js';
import { ENGINES } from '../src/model/engine-name.js';
import type { RunSummary } from '../src/views/schemas/run.js';

const CORPUS = 'test/fixtures/corpus';
/** As when the jobs were recorded. */
const SETTINGS = {
  'spark.master': 'local[2]',
  'spark.driver.memory': '4g',
  'spark.driver.host': 'localhost',
  'spark.ui.enabled': 'false',
  'spark.sql.session.timeZone': 'UTC',
  'spark.sql.catalogImplementation': 'in-memory',
};
/** Spark reserves 300 MiB. */
const USABLE_HEAP_MIB = 4096 - 300;
const CONFIG = await loadConfig('bench/remedies.yaml');

const name = ENGINES.find((each) => each === process.argv[2]);
if (!name) throw new Error(`Name an engine: ${ENGINES.join(' or ')}`);
const pattern = new RegExp(process.argv[3] ?? '');
const scratch = mkdtempSync(join(tmpdir(), 'remedies-'));
const fileOf = (job: string): string => `${CORPUS}/jobs/${job}.sql`;

function jobsWithSettings(): string[] {
  const args = [
    'dist/cli/main.js',
    'analyze',
    '--json',
    '--db',
    join(scratch, 'history.db'),
    `${CORPUS}/spark-4.1`,
  ];
  const output = execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
  return (JSON.parse(output) as { applications: RunSummary[] }).applications
    .filter(({ findings }) => findings.some(({ remedy }) => Object.keys(remedy.settings).length > 0))
    .map((run) => run.name)
    .filter((job) => pattern.test(job) && existsSync(fileOf(job)));
}

/** One Spark serves all the jobs, so what a job's `-- conf:` lines ask for is added to each of its runs. */
function withSettingsOf(sql: string, engine: Engine): Engine {
  const own = Object.fromEntries(
    [...sql.matchAll(/^-- conf: (\S+?)=(.*)$/gm)].map(([, key = '', value = '']) => [key, value]),
  );
  // The bundled engine has its own setting to limit memory.
  const fraction = own['spark.memory.fraction'];
  if (fraction) own['spark.shufflewatch.memoryLimit'] = `${Math.round(Number(fraction) * USABLE_HEAP_MIB)}m`;
  return {
    name: engine.name,
    run: (job, settings, sinks) => engine.run(job, { ...own, ...settings }, sinks),
    runToDisk: (job, settings, sinks) => engine.runToDisk(job, { ...own, ...settings }, sinks),
    isLocal: () => engine.isLocal(),
    startingSettings: async () => (await engine.startingSettings()).with(own),
    remove: (location) => engine.remove(location),
    close: () => engine.close(),
  };
}

const engine = await openEngine(name, SETTINGS);
const jobs = jobsWithSettings();
let confirmed = 0;
for (const job of jobs) {
  const sql = readFileSync(fileOf(job), 'utf8');
  const plan = { job: { name: job, sql }, repeats: 1, config: CONFIG };
  const verdict = await verify(withSettingsOf(sql, engine), plan).then(
    ({ passed, after, faults }) =>
      passed ? (after ? 'confirmed' : 'no finding on this engine') : faults.join(' '),
    String,
  );
  if (verdict === 'confirmed') confirmed++;
  console.log(`${job}: ${verdict}`);
}
console.log(`${confirmed} of ${jobs.length} confirmed`);
await engine.close();
rmSync(scratch, { recursive: true });
