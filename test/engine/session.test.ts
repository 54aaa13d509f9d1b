import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Table, tableFromIPC, tableToIPC } from 'apache-arrow';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkEvent, sqlMetrics } from '../../src/spark/events/events.js';
import type { PlanInfo } from '../../src/spark/plan/info.js';
import { SqlError } from '../../src/spark/sql/sql-error.js';
import { RecordedSession } from './recorded-session.js';

const GROUPED = 'SELECT id % 10 AS k, count(*) AS n FROM range(0, 1000, 1, 2) GROUP BY k';

const nodes = (plan: PlanInfo): PlanInfo[] => [plan, ...plan.children.flatMap(nodes)];
const kinds = (session: RecordedSession): string[] =>
  session.events.map(({ Event }) => Event.replace(/.*SparkListener(SQL)?/, ''));

function metricId(plan: PlanInfo, nodeName: string, metric: string): number {
  const node = nodes(plan).find((candidate) => candidate.nodeName === nodeName)!;
  return node.metrics.find(({ name }) => name === metric)!.accumulatorId;
}

test("a query's events come in Spark's order, and all are readable", async () => {
  const session = new RecordedSession();
  await session.sql(GROUPED);
  await session.stop();

  const stage = [
    'AdaptiveExecutionUpdate',
    'DriverAccumUpdates',
    'JobStart',
    'StageSubmitted',
    'StageCompleted',
    'JobEnd',
  ];
  expect(kinds(session).filter((kind) => !/^(Task|shufflewatch)/.test(kind))).toEqual([
    ...['LogStart', 'ExecutorAdded', 'EnvironmentUpdate', 'ApplicationStart', 'ExecutionStart'],
    ...stage,
    ...stage,
    ...['AdaptiveExecutionUpdate', 'ExecutionEnd', 'ApplicationEnd'],
  ]);
  expect(session.events.map(checkEvent).filter(({ kind }) => kind === 'invalid')).toEqual([]);
});

test('accumulator ids tie an exchange to the stage that writes it and the stage that reads it', async () => {
  const session = new RecordedSession();
  await session.sql(GROUPED);
  const plan = session.eventsOf('planUpdate').at(-1)!.sparkPlanInfo;
  const [writer, reader] = session
    .eventsOf('stageCompleted')
    .map((event) => sqlMetrics(event['Stage Info'].Accumulables, 'Value'));
  const id = (metric: string): number => metricId(plan, 'Exchange', metric);

  // Each of two tasks writes ten rows of a NULL bitmap and two slots.
  expect(writer).toMatchObject({ [id('shuffle records written')]: 20, [id('data size')]: 20 * 24 });
  expect(reader).toMatchObject({
    [id('records read')]: 20,
    [id('local bytes read')]: writer![id('shuffle bytes written')],
  });
  const driver = session.eventsOf('driverMetrics').flatMap(({ accumUpdates }) => accumUpdates);
  expect(driver).toContainEqual([id('number of partitions'), 200]);
  expect(driver).toContainEqual([metricId(plan, 'AQEShuffleRead', 'number of partitions'), 1]);
});

test('a demoted join keeps its keys, and both strategies appear in the plan updates', async () => {
  const session = new RecordedSession({ 'spark.sql.adaptive.autoBroadcastJoinThreshold': '1' });
  await session.sql(`SELECT * FROM (${GROUPED}) a JOIN (${GROUPED}) b ON a.k = b.k`);
  const joins = [...session.eventsOf('queryStart'), ...session.eventsOf('planUpdate')].map(
    ({ sparkPlanInfo }) =>
      /^(\w+Join) (.*Inner)/m.exec(
        nodes(sparkPlanInfo)
          .map((node) => node.simpleString)
          .join('\n'),
      )!,
  );
  expect([joins[0]![1], joins.at(-1)![1]]).toEqual(['BroadcastHashJoin', 'SortMergeJoin']);
  expect(new Set(joins.map((match) => match[2])).size).toBe(1);
});

test('independent stages are submitted together', async () => {
  const session = new RecordedSession({ 'spark.sql.autoBroadcastJoinThreshold': '-1' });
  await session.sql('SELECT * FROM range(9) a JOIN range(8) b ON a.id = b.id');
  expect(
    kinds(session)
      .filter((kind) => kind.startsWith('Job'))
      .slice(0, 3),
  ).toEqual(['JobStart', 'JobStart', 'JobEnd']);
});

test('start-up settings are in the environment, and only later changes in modifiedConfigs', async () => {
  const session = new RecordedSession({ 'team.name': 'data', 'spark.sql.shuffle.partitions': '7' });
  await session.last(
    'SET spark.sql.shuffle.partitions=7; SET spark.sql.adaptive.advisoryPartitionSizeInBytes = 64MB; SELECT 1',
  );
  expect(session.eventsOf('environmentUpdate')[0]!['Spark Properties']).toMatchObject({
    'team.name': 'data',
    'spark.app.id': session.appId,
    'spark.shufflewatch.engine': 'bundled',
  });
  const [start] = session.eventsOf('queryStart');
  expect(start!.description).toBe('SELECT 1');
  expect(start!.modifiedConfigs).toEqual({ 'spark.sql.adaptive.advisoryPartitionSizeInBytes': '64MB' });
});

test('explain() shows the final plan and the initial one, and no adaptive plan without an exchange', async () => {
  const session = new RecordedSession();
  const explain = async (sql: string): Promise<string> =>
    (await session.last(sql)).explain().replace(/#\d+|, \[plan_id=\d+\]/g, '');
  expect(await explain('SELECT id FROM range(4) WHERE id > 1')).toBe(
    'Filter (idL > 1)\n+- Range (0, 4, step=1, splits=2)\n',
  );
  expect((await explain('SELECT /*+ REPARTITION(id) */ id FROM range(4)')).split('\n')).toEqual([
    'AdaptiveSparkPlan isFinalPlan=true',
    '+- == Final Plan ==',
    '   ResultQueryStage 1',
    '   +- AQEShuffleRead coalesced',
    '      +- ShuffleQueryStage 0',
    '         +- Exchange hashpartitioning(idL, 200), REPARTITION_BY_COL',
    '            +- Range (0, 4, step=1, splits=2)',
    '+- == Initial Plan ==',
    '   Exchange hashpartitioning(idL, 200), REPARTITION_BY_COL',
    '   +- Range (0, 4, step=1, splits=2)',
    '',
  ]);
});

test('a failed task ends its query with the cause, leaves no files, and spares the session', async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'engine-test-'));
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, scratch);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(scratch, { recursive: true });
  });
  const session = new RecordedSession();
  await expect(session.sql('SELECT sum(1 DIV (id - 500)) FROM range(0, 1000, 1, 20)')).rejects.toThrow(
    /Division by zero/,
  );

  expect(session.eventsOf('queryEnd')[0]!.errorMessage).toMatch(/Division by zero/);
  expect(session.eventsOf('jobEnd')[0]!['Job Result'].Result).toBe('JobFailed');
  expect(session.eventsOf('taskEnd')).toHaveLength(
    kinds(session).filter((kind) => kind === 'TaskStart').length,
  );
  expect((await session.last(GROUPED)).rows()).toHaveLength(10);
  expect(readdirSync(scratch)).toEqual([]);
});

test('a broadcast over spark.driver.maxResultSize fails its job, which is tagged as a broadcast', async () => {
  const session = new RecordedSession({ 'spark.driver.maxResultSize': '1k' });
  await expect(
    session.sql('SELECT count(*) FROM range(9000) a JOIN range(9000) b ON a.id = b.id'),
  ).rejects.toThrow(/bigger than spark.driver.maxResultSize/);
  expect(session.eventsOf('jobStart')[0]!.Properties!['spark.job.tags']).toContain('broadcast exchange');
});

test('spark.sql.broadcastTimeout fails a broadcast with AQE off, and has no say with AQE on, as on Spark', async () => {
  const session = new RecordedSession({ 'spark.sql.broadcastTimeout': '0' });
  const join = (rows) =>
    `SELECT /*+ BROADCAST(b) */ count(*) FROM range(9) a JOIN (SELECT * FROM range(${rows}) WHERE id * 2 < 9) b USING (id)`;
  expect((await session.last(join(9))).rows()).toEqual([[5]]);
  await expect(session.last(`SET spark.sql.adaptive.enabled=false; ${join(9e12)}`)).rejects.toThrow(
    'Could not execute broadcast in 0 secs',
  );
  expect((await session.last(`SET spark.sql.broadcastTimeout=-1; ${join(9)}`)).rows()).toEqual([[5]]);
});

test.each([
  [{ bytes: 1_000_000 }, "SELECT repeat('x', 1000) FROM range(9000000000000)"],
  [{ rows: 1000 }, 'SELECT * FROM range(0, 1200, 1, 4)'],
  [{ rows: 1000 }, 'SELECT * FROM range(0, 9000, 1, 4) LIMIT 1001'],
])("a result past its caller's limit of %j fails: %s", async (most, sql) => {
  const limit = { most, refusal: () => new SqlError('Too much') };
  await expect(new RecordedSession().sql(sql, { limit })).rejects.toThrow('Too much');
});

test("a LIMIT within its caller's limit passes, though its tasks together give more", async () => {
  const limit = { most: { rows: 1000 }, refusal: () => new SqlError('Too much') };
  const result = await new RecordedSession().sql('SELECT * FROM range(0, 9000, 1, 4) LIMIT 1000', { limit });
  expect(result.rowCount).toBe(1000);
});

test('stopping cancels a running query before the application ends', async () => {
  const session = new RecordedSession();
  const endless = session
    .sql('SELECT count(*) FROM range(1000000000000000)')
    .catch((error: unknown) => error);
  await vi.waitFor(() => expect(kinds(session)).toContain('TaskStart'));
  await session.stop();
  expect(await endless).toBeInstanceOf(SqlError);
  expect(kinds(session).slice(-2)).toEqual(['ExecutionEnd', 'ApplicationEnd']);
  await expect(session.sql('SELECT 1')).rejects.toThrow('stopped');
});

test('nothing in a script runs unless all of it parses', async () => {
  const session = new RecordedSession();
  await expect(session.last('SELECT 1; SELECT (')).rejects.toThrow('Syntax error');
  expect(session.eventsOf('queryStart')).toEqual([]);
});

test('sessions started together have different ids', () => {
  expect(new RecordedSession().appId).not.toBe(new RecordedSession().appId);
});

test('a result is an Arrow table that survives IPC', async () => {
  const result = await new RecordedSession().last(
    "SELECT * FROM VALUES (1, 9007199254740993, 0.5D, false, 'é', array(1, NULL)), (NULL, NULL, NULL, true, NULL, NULL) AS t(i, l, d, b, s, a)",
  );
  expect(result.toArrow()).toBeInstanceOf(Table);
  const [full, sparse] = tableFromIPC(tableToIPC(result.toArrow()))
    .toArray()
    .map((row) => row.toJSON());
  expect({ ...full, a: [...full.a] }).toEqual({
    i: 1,
    l: 9007199254740993n,
    d: 0.5,
    b: false,
    s: 'é',
    a: [1, null],
  });
  expect(sparse).toEqual({ i: null, l: null, d: null, b: true, s: null, a: null });
});
