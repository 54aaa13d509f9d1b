import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { newCli } from '../support/cli.js';

const GROUPED = 'SELECT id % 1000 AS k, count(*) AS n FROM range(0, 20000, 1, 2) GROUP BY 1';
const UNMERGED =
  'SET spark.sql.adaptive.coalescePartitions.enabled=false; SET spark.sql.shuffle.partitions=64;\n';

function cliWith(files: Record<string, string>) {
  const cli = newCli();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cli.folder, name), text);
  const verify = async (...args: string[]) => {
    const { status, stdout } = await cli.run(['verify', 'job.sql', '--repeats', '1', '--json', ...args]);
    return { status, ...JSON.parse(stdout) };
  };
  return { ...cli, verify };
}

test("a finding's settings are proved, and the next report says so", async () => {
  const cli = cliWith({ 'job.sql': UNMERGED + GROUPED });
  const { status, stdout } = await cli.run(['verify', 'job.sql']);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /cured +coalesce-ineffective[^]*1,000 rows, all equal[^]*Tasks +66 +3\n[^]*in 3 runs/,
  );
  expect(stdout).toMatch(/\+ +AQEShuffleRead coalesced[^]*\nVERIFIED {2}The rows are the same/);

  expect(await cli.sql('SELECT job, rule, status, engine FROM verifications')).toEqual([
    { job: 'job', rule: 'coalesce-ineffective', status: 'verified', engine: 'bundled' },
  ]);
  expect(await cli.sql('SELECT * FROM applications')).toEqual([]);
  const { applications } = await cli.json(['run', 'job.sql']);
  expect(applications[0].findings[0].remedy.text).toMatch(/^Verified on the bundled engine/);
});

test('a rewrite that cures the finding but moves a row does not pass', async () => {
  const moved = GROUPED.replace('id % 1000', 'if(id = 7, 8, id % 1000)');
  const cli = cliWith({ 'job.sql': UNMERGED + GROUPED, 'fixed.sql': moved });
  const { status, results, faults } = await cli.verify('--fixed', 'fixed.sql');
  expect({ status, faults }).toEqual({ status: 1, faults: ['The rows differ in result 1.'] });
  expect(results[0].onlyAfter.toSorted()).toEqual([
    [7, 19],
    [8, 21],
  ]);
  expect(await cli.sql('SELECT status, rewrite, outcome FROM verifications')).toEqual([
    { status: 'failed', rewrite: 'fixed.sql', outcome: 'the rows changed' },
  ]);
});

test.each([
  ['keeps the finding', `${UNMERGED} ${GROUPED}`, 'Still found: coalesce-ineffective.'],
  ['does not run', '\nSELECT nope', expect.stringMatching(/^The changed job failed: .*line 2/)],
])('a rewrite that %s does not pass', async (_, sql, fault) => {
  const { status, faults } = await cliWith({ 'job.sql': UNMERGED + GROUPED, 'fixed.sql': sql }).verify(
    '--fixed',
    'fixed.sql',
  );
  expect({ status, fault: faults[0] }).toEqual({ status: 1, fault });
});

test('rows that vary by themselves are not held against the remedy', async () => {
  const cli = cliWith({ 'job.sql': UNMERGED + `SELECT k, n + rand() AS n FROM (${GROUPED})` });
  expect(await cli.verify()).toMatchObject({
    status: 1,
    conclusive: false,
    notes: [expect.stringContaining('unchanged job')],
  });
  expect(await cli.sql('SELECT * FROM verifications')).toEqual([]);
});

test('a healthy job has nothing to verify, and one that no setting helps asks for a rewrite', async () => {
  expect(await cliWith({ 'job.sql': GROUPED }).verify()).toMatchObject({
    status: 0,
    after: null,
    findings: [],
  });
  const fixedCount = 'SELECT max(id) FROM (SELECT /*+ REPARTITION(64, id) */ id FROM range(5000))';
  expect(await cliWith({ 'job.sql': fixedCount }).verify()).toMatchObject({
    status: 1,
    notes: [expect.stringContaining('--fixed')],
  });
});

test('a job that does not run is not called healthy', async () => {
  const { status, faults } = await cliWith({ 'job.sql': 'SELECT nope' }).verify();
  expect({ status, faults }).toEqual({
    status: 1,
    faults: [expect.stringMatching(/^The job failed: .*nope/)],
  });
});

test("writes go to scratch and are compared, and the user's files stay as they were", async () => {
  const write = (query: string) =>
    `INSERT OVERWRITE DIRECTORY 'out' USING csv ${query}; CREATE TABLE t USING parquet AS SELECT map(1, 2) AS m`;
  const cli = cliWith({
    'job.sql': UNMERGED + write(GROUPED),
    'fixed.sql': write(`${GROUPED} HAVING k <> 5`),
  });
  for (const folder of ['out', 'scratch']) mkdirSync(join(cli.folder, folder));
  writeFileSync(join(cli.folder, 'out', 'precious.csv'), 'keep');

  expect(await cli.verify('--scratch', 'scratch')).toMatchObject({
    status: 0,
    results: [
      { name: 'out', status: 'equal', rowsAfter: 1000 },
      { name: 't', status: 'equal', rowsAfter: 1 },
    ],
  });
  const { results } = await cli.verify('--scratch', 'scratch', '--fixed', 'fixed.sql');
  expect(results[0]).toMatchObject({
    status: 'different',
    rowsAfter: 999,
    onlyBefore: [[5, 20]],
    onlyAfter: [],
  });

  expect(readdirSync(join(cli.folder, 'out'))).toEqual(['precious.csv']);
  expect(readFileSync(join(cli.folder, 'out', 'precious.csv'), 'utf8')).toBe('keep');
  expect(readdirSync(join(cli.folder, 'scratch'))).toEqual([]);
  expect(existsSync(join(cli.folder, 'spark-warehouse'))).toBe(false);
});

test('a statement that cannot be redirected is refused before anything runs', async () => {
  const cli = cliWith({ 'job.sql': 'SELECT count(*) FROM range(9000000000000);\nDELETE FROM t' });
  expect(await cli.run(['verify', 'job.sql'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('at line 2'),
  });
});

test('Ctrl-C leaves no scratch files and no verdict', async () => {
  const cli = cliWith({
    'job.sql': 'CREATE TABLE t USING parquet AS SELECT sum(id % 7) AS n FROM range(9000000000000)',
  });
  const scratch = join(cli.folder, 'scratch');
  const { child, ended } = cli.start(['verify', 'job.sql', '--scratch', scratch]);
  await vi.waitUntil(() => existsSync(scratch), { timeout: 30_000 });
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining('interrupted') });
  expect(readdirSync(scratch)).toEqual([]);
});

test('a job with a fault of its own passes no rewrite', async () => {
  const cli = cliWith({ 'job.sql': `${UNMERGED} ${GROUPED}; SELECT * FROM typo`, 'fixed.sql': GROUPED });
  expect(await cli.verify('--fixed', 'fixed.sql')).toMatchObject({
    status: 1,
    conclusive: false,
    after: null,
  });
  expect(await cli.sql('SELECT * FROM verifications')).toEqual([]);
});

test('a job that dies passes a cure that only tunes it, and no rewrite whose rows nothing can vouch for', async () => {
  const write = (value: number) => `CREATE TABLE t USING parquet AS SELECT ${value} AS a;`;
  const join = (hint: string, rows = 5000) =>
    `SELECT ${hint} count(*) FROM range(9000) a JOIN (SELECT id, md5(string(id)) m FROM range(${rows})) b ON a.id = b.id AND m > string(a.id)`;
  const cli = cliWith({
    'job.sql': write(1) + join('/*+ BROADCAST(b) */'),
    'tuned.sql': `SET spark.sql.shuffle.partitions=2; ${write(1)} ${join('/*+ MERGE(b) */')}`,
    'smaller.sql': write(1) + join('', 9),
    'bad.sql': write(2),
  });
  const verify = (file: string) => cli.verify('--conf', 'spark.driver.maxResultSize=50k', '--fixed', file);
  expect(await verify('tuned.sql')).toMatchObject({ status: 0, results: [{ name: 't', status: 'equal' }] });
  expect(await verify('smaller.sql')).toMatchObject({
    status: 1,
    conclusive: false,
    faults: [expect.stringContaining('no rows to compare with the rewrite')],
  });
  expect(await verify('bad.sql')).toMatchObject({
    status: 1,
    faults: ['The rows differ in t and result 1.'],
  });
});

test('a rewrite with the same rows does not pass if it would remove other partitions, and the table is left alone', async () => {
  const refill = (hint: string) => `INSERT OVERWRITE visits SELECT ${hint} id, 'fr' FROM range(4)`;
  const cli = cliWith({
    'setup.sql': "CREATE TABLE visits PARTITIONED BY (land) AS VALUES (1L, 'de'), (2L, 'fr') v(id, land)",
    'job.sql': `SET spark.sql.sources.partitionOverwriteMode=dynamic; ${refill('')}`,
    'fixed.sql': refill('/*+ COALESCE(1) */'),
  });
  await cli.json(['run', 'setup.sql']);
  const files = () => readdirSync(join(cli.folder, 'spark-warehouse'), { recursive: true });
  const before = files();

  const { status, stdout } = await cli.run(['verify', 'job.sql', '--fixed', 'fixed.sql', '--repeats', '1']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/visits: 4 rows, all equal[^]*the write to visits: DIFFERENT: mode\n/);
  expect(stdout).toContain(
    'In the write to visits, the mode changes from dynamic overwrite (removes only the partitions that get rows) to overwrite (removes all old rows).',
  );
  expect(
    await cli.verify('--fixed', 'fixed.sql', '--conf', 'spark.sql.sources.partitionOverwriteMode=DYNAMIC'),
  ).toMatchObject({ status: 0, effects: [{ kind: 'write', name: 'visits', status: 'equal' }] });
  expect(files()).toEqual(before);
});

test('the rows of a write are compared under any spelling of its path, and with its header to the letter', async () => {
  const write = (path: string, options: string, name: string) =>
    `INSERT OVERWRITE DIRECTORY '${path}' USING csv OPTIONS (${options}) SELECT 1 AS ${name};`;
  const cli = cliWith({
    'job.sql': write('a', 'header false', 'n') + write('b', 'header true', 'n'),
    'fixed.sql': write('./b/', 'header true', 'N') + write('a/', "sep ','", 'other'),
  });
  expect(await cli.verify('--fixed', 'fixed.sql')).toMatchObject({
    faults: ['The rows differ in b.'],
    results: [
      { name: 'a', status: 'equal' },
      { mismatch: 'its columns are (n int) before and (N int) after' },
    ],
  });
});

test('a rewrite is refused where scratch would hide the old rows of a table that the job reads', async () => {
  const fill = 'CREATE TABLE IF NOT EXISTS seen (id BIGINT); INSERT INTO seen SELECT id FROM range(3);';
  const cli = cliWith({ 'job.sql': `${fill} TABLE seen`, 'fixed.sql': `${fill} SELECT id FROM range(3)` });
  await cli.json(['run', 'job.sql']);
  expect(await cli.run(['verify', 'job.sql', '--fixed', 'fixed.sql'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('seen already exists'),
  });
});

test('a table whose columns trade names is another table', async () => {
  const table = (names: string) => `CREATE TABLE t USING parquet AS SELECT * FROM VALUES (1, 2) v(${names})`;
  const cli = cliWith({ 'job.sql': table('debit, credit'), 'fixed.sql': table('credit, debit') });
  expect((await cli.verify('--fixed', 'fixed.sql')).results[0].mismatch).toBe(
    'its columns are (debit int, credit int) before and (credit int, debit int) after',
  );
});

test.each([
  [['--scratch', 'job.sql'], /^.*Cannot make the scratch folder.*\n$/],
  [['--conf', 'spark.x.password:hunter2'], /^[^2]*--conf must be KEY=VALUE.\n$/],
])('%j is refused in one line', async (flags, message) => {
  const cli = cliWith({ 'job.sql': 'CREATE TABLE t USING parquet AS SELECT 1 AS a' });
  expect(await cli.run(['verify', 'job.sql', ...flags])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});
