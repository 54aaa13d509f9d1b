import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { examplePath, newCli } from '../support/cli.js';
import { corpusPath } from '../support/corpus.js';
import { startSlack } from '../support/slack-stand-in.js';

function cliWithJob(sql: string | Buffer) {
  const cli = newCli();
  writeFileSync(join(cli.folder, 'job.sql'), sql);
  return cli;
}

test.each([
  ['lab-aqe-off', 40, ['aqe-disabled']],
  ['lab-no-coalesce', 40, ['coalesce-disabled']],
  ['lab-coalesce', 9, []],
  ['lab-tiny-advisory', 40, ['advisory-too-small']],
  ['lab-changed-input', 9, []],
])('%s takes %i tasks, as on Spark, and has the same findings', async (job, tasks, causes) => {
  const { applications, results } = await newCli().json(['run', corpusPath(`jobs/${job}.sql`)]);
  expect(applications).toMatchObject([{ name: job, complete: true, tasks }]);
  expect(applications[0].findings.map((finding) => finding.cause)).toEqual(causes);
  expect(results).toMatchObject([{ columns: ['k', 'n', 'total'], rows: { length: 1000 } }]);
});

test('the saved event log gives the same run as the job did', async () => {
  const cli = newCli();
  const { applications } = await cli.json(['run', examplePath('demoted-join.sql'), '--event-log', 'events']);
  expect(await cli.json(['analyze', 'events', '--db', 'other.db'])).toEqual({ applications });
});

test('run posts its report when Slack is set up', async () => {
  const slack = await startSlack();
  await newCli(slack.env).json(['run', examplePath('tiny-tasks.sql')]);
  expect(slack.messages.map((message) => message.text)).toEqual([expect.stringContaining('fixed count')]);
});

test('a SQL error gives its line and column, and exit status 1', async () => {
  const cli = cliWithJob('SELECT 1 AS one;\nSELECT id,\n  nope FROM range(3);\nSELECT 2;');
  const { status, stdout, stderr } = await cli.run(['run', 'job.sql', '--json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).results).toMatchObject([
    { rows: [[1]] },
    { error: expect.stringContaining('nope') },
  ]);
  expect(stderr).toMatch(/^shufflewatch: job\.sql: .*line 3, column 3.*\n$/s);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s cancels the job, keeps its run and leaves no files',
  async (signal) => {
    const cli = cliWithJob('SELECT id % 7 AS k, count(*) FROM range(0, 9000000000000, 1, 2) GROUP BY k');
    const TMPDIR = join(cli.folder, 'tmp');
    mkdirSync(TMPDIR);
    const { child, ended } = cli.start(['run', 'job.sql'], { TMPDIR });
    await vi.waitUntil(() => readdirSync(TMPDIR).length > 0, { timeout: 30_000 });
    child.kill(signal);
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('interrupted') });
    expect(readdirSync(TMPDIR)).toEqual([]);
    expect(await cli.sql('SELECT status FROM queries')).toEqual([{ status: 'failed' }]);
  },
);

test('EXPLAIN prints the whole tree', async () => {
  const cli = cliWithJob('EXPLAIN SELECT id % 2, count(*) FROM range(9) GROUP BY 1');
  const { stdout } = await cli.start(['run', 'job.sql']).ended;
  expect(stdout).toMatch(/^== Physical Plan ==\nAdaptiveSparkPlan .*\n\+- HashAggregate[^]*\n +\+- Range/);
});

test('a --table that needs an option says how to give it, and is read with it', async () => {
  const cli = cliWithJob('SELECT * FROM t');
  writeFileSync(join(cli.folder, 't.csv'), Buffer.from('name,day\nZoë,-\n', 'latin1'));
  expect(await cli.start(['run', 'job.sql', '--table', 't=t.csv']).ended).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/option encoding.*--table-option 't.OPTION=VALUE'/s),
  });
  const options = ['--table-option', 'T.encoding=latin1', '--table-option', 't.nullValue.day=-'];
  const { results } = await cli.json(['run', 'job.sql', '--table', 't=t.csv', ...options]);
  expect(results[0].rows).toEqual([['Zoë', null]]);
});

test('--table names files for the job to read', async () => {
  const cli = cliWithJob(
    'SELECT name, sum(n) AS n FROM orders JOIN people USING (id) GROUP BY name ORDER BY name',
  );
  writeFileSync(join(cli.folder, 'a=b.csv'), 'id,name\n1,Ann\n2,Bo\n');
  writeFileSync(join(cli.folder, 'orders.jsonl'), '{"id":1,"n":2}\n{"id":1,"n":3}\n{"id":2,"n":7}\n');
  const tables = ['--table', 'people=a=b.csv', '--table', 'orders=orders.jsonl'];
  const { results } = await cli.json(['run', 'job.sql', ...tables]);
  expect(results[0].rows).toEqual([
    ['Ann', 5],
    ['Bo', 7],
  ]);
});

test('a result prints as a table, cut to its first rows, and a pipe gets no progress', async () => {
  const { stdout, stderr } = await cliWithJob(
    "SELECT id * 2.50 AS price, DATE '2024-02-29' AS day, array(id, NULL) AS ids FROM range(25) ORDER BY id",
  ).run(['run', 'job.sql']);
  expect(stdout.split('\n').slice(0, 3)).toEqual([
    'price  day         ids',
    '─────  ──────────  ─────────',
    ' 0.00  2024-02-29  [0,null]',
  ]);
  expect(stdout).toContain('25 rows, of which the first 20 are shown');
  expect(stderr).toBe('');
});

test('a reader that closes the pipe changes neither the alert nor the exit status', async () => {
  const slack = await startSlack();
  const job = examplePath('tiny-tasks.sql');
  const { child, ended } = newCli(slack.env).start(['run', job, '--fail-on', 'warning']);
  child.stdout.destroy();
  expect((await ended).status).toBe(1);
  expect(slack.messages).toHaveLength(1);
});

test('tasks that read nothing are told apart from tasks that read little', async () => {
  const { applications } = await cliWithJob(
    'SET spark.sql.adaptive.enabled=false; SELECT id % 7 AS k, count(*) FROM range(1000) GROUP BY k',
  ).json(['run', 'job.sql']);
  const [finding] = applications[0].findings;
  expect(finding.summary).toContain('200 tasks, of which 193 read nothing');
  expect(finding.histogram[0]).toEqual({ upToBytes: 0, tasks: 193 });
});

test('a job saved on Windows runs like any other', async () => {
  const { results } = await cliWithJob(
    '\ufeff-- totals\r\nSET spark.sql.shuffle.partitions=2;\r\nSELECT sum(id) AS s\r\nFROM range(5)\r\n',
  ).json(['run', 'job.sql']);
  expect(results).toMatchObject([{ columns: ['s'], rows: [[10]] }]);
});

test.each([
  [['run', 'missing.sql'], 'SELECT 1', 'Cannot read missing.sql'],
  [['run', 'job.sql'], Buffer.from('\ufeffSELECT 1', 'utf16le'), 'not UTF-8'],
  [['run', 'job.sql', '--table', 't=missing.csv'], 'SELECT 1', 'missing.csv'],
  [['run', 'job.sql', '--table-option', 't.sep=;'], 'SELECT 1', 'no --table has that name'],
  [['run', 'job.sql', '--table', 'oops'], 'SELECT 1', 'NAME=PATH'],
  [['run', 'job.sql', '--table', 't=a.csv', '--table', 'T=b.csv'], 'SELECT 1', 'given twice'],
  [['run', 'job.sql', '--conf', 'oops'], 'SELECT 1', 'KEY=VALUE'],
  [['run', 'job.sql', '--conf', 'spark.sql.shuffle.partitions=many'], 'SELECT 1', 'a positive integer'],
])('%j is refused with exit status 2', async (args, sql, message) => {
  expect(await cliWithJob(sql).run(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('the demo shows each core rule on its own job, and silence on the healthy one, and posts nothing', async () => {
  const slack = await startSlack();
  const { applications } = await newCli(slack.env).json(['demo']);
  expect(applications.map((run) => run.findings.map(({ severity, rule }) => `${severity} ${rule}`))).toEqual([
    ['warning row-skew'],
    ['warning coalesce-ineffective'],
    ['warning broadcast-demotion'],
    ['warning replan-overhead'],
    [],
  ]);
  expect(slack.calls).toEqual([]);
});

test('no thread require()s an ES module, during which stopping it would abort the process', async () => {
  const cli = cliWithJob(`INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT id % 3 AS k FROM range(100);
    SELECT sum(k) FROM parquet.\`out\`;`);
  const { status, stderr } = await cli.run(['run', 'job.sql'], {
    NODE_OPTIONS: '--trace-require-module=all',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('require()') });
});
