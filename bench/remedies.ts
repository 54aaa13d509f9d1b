/** Applies each recorded finding's settings to its job, runs that on real Spark, and analyzes the new log. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunSummary } from '../src/model/run.js';
import { isSessionSetting } from '../src/spark/conf.js';

const CORPUS = 'test/fixtures/corpus';
const scratch = mkdtempSync(join(tmpdir(), 'remedies-'));

function analyze(paths: readonly string[]): RunSummary[] {
  const args = ['dist/cli/main.js', 'analyze', '--json', '--db', join(scratch, 'history.db'), ...paths];
  const output = execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
  return (JSON.parse(output) as { applications: RunSummary[] }).applications;
}

function withSetting(sql: string, [key, value]: [string, string]): string {
  const others = sql.split('\n').filter((line) => !line.includes(` ${key}=`));
  return [isSessionSetting(key) ? `SET ${key}=${value};` : `-- conf: ${key}=${value}`, ...others].join('\n');
}

const names = analyze([`${CORPUS}/spark-4.1`]).flatMap(({ name, findings }) => {
  const job = `${CORPUS}/jobs/${name}.sql`;
  const settings = findings.flatMap(({ remedy }) => Object.entries(remedy.settings));
  if (settings.length === 0 || !existsSync(job)) return [];
  writeFileSync(join(scratch, `${name}.sql`), settings.reduce(withSetting, readFileSync(job, 'utf8')));
  return [name];
});

const filesOf = (extension: string): string[] => names.map((name) => join(scratch, `${name}.${extension}`));
execFileSync('python3', [`${CORPUS}/record.py`, scratch, ...filesOf('sql')], { stdio: ['ignore', 2, 2] });

const uncured = analyze(filesOf('zstd')).filter(
  ({ name, findings }) =>
    findings.length > 0 || readFileSync(join(scratch, `${name}.json`), 'utf8').includes('"error":'),
);
for (const { name, findings } of uncured)
  console.log(`${name}: ${findings.map(({ rule }) => rule).join() || 'failed'}`);
console.log(`${names.length - uncured.length} of ${names.length} jobs succeed without any finding`);
rmSync(scratch, { recursive: true });
