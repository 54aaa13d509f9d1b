/** What a job survives, and what it leaves behind when it does not. */
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SqlError } from '../../src/index.js';
import { gather, newSession } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

/** `trip(id)` gives its argument. At row 5,000 it also kills the thread that asked, the first `times` times. */
async function sessionThatLosesThreads(times: number, settings = {}) {
  const threads = [];
  const note = (thread) => threads.push(thread);
  process.on('worker', note);
  onTestFinished(() => void process.off('worker', note));
  const session = await newSession(settings);
  session.udf('trip', 'bigint', async (id) => {
    if (id === 5000 && times-- > 0) await threads.at(-1).terminate();
    return id;
  });
  return { session, threads, ends: gather(session, 'taskEnd') };
}

const TOTALS =
  'SELECT id % 2 AS k, sum(trip(id)) AS total FROM range(0, 12000, 1, 2) GROUP BY k ORDER BY k LIMIT 2';
const taskOutcomes = (ends) =>
  ends
    .filter((end) => end['Stage ID'] === 0)
    .map(({ 'Task Info': info, 'Task End Reason': end }) => [info.Index, info.Attempt, end.Reason]);

test('a task whose thread dies runs again on a new one, and the result is whole', async () => {
  const { session, threads, ends } = await sessionThatLosesThreads(2);
  expect(await session.sql(TOTALS).collect()).toEqual([
    { k: 0, total: 35_994_000 },
    { k: 1, total: 36_000_000 },
  ]);
  expect(taskOutcomes(ends)).toEqual([
    [0, 0, 'ExecutorLostFailure'],
    [0, 1, 'ExecutorLostFailure'],
    [0, 2, 'Success'],
    [1, 0, 'Success'],
  ]);
  expect(threads).toHaveLength(3);
});

test('a write whose thread dies leaves each row once', async () => {
  const { session } = await sessionThatLosesThreads(1);
  const path = join(scratchFolder(), 'out');
  await session.sql('SELECT trip(id) AS id FROM range(0, 12000, 1, 2)').write(path, { format: 'arrow' });
  expect(await session.read(path).count()).toBe(12_000);
});

test('after spark.task.maxFailures deaths the query fails, and the session goes on', async () => {
  const { session, ends } = await sessionThatLosesThreads(Infinity, { 'spark.task.maxFailures': 2 });
  await expect(session.sql(TOTALS).collect()).rejects.toThrow('lost its worker thread 2 times');
  expect(taskOutcomes(ends)).toHaveLength(2);
  expect(await session.range(3).count()).toBe(3);
});

test('an error in the data is not retried', async () => {
  const session = await newSession();
  const ends = gather(session, 'taskEnd');
  await expect(session.sql('SELECT 1 DIV id FROM range(3)').collect()).rejects.toThrow(SqlError);
  expect(taskOutcomes(ends)).toEqual([[0, 0, 'ExceptionFailure']]);
});

test('stopping kills the running task, ends the events in order and removes the scratch files', async () => {
  const scratch = scratchFolder();
  const session = await newSession({ 'spark.local.dir': scratch });
  session.udf('halt', 'bigint', () => new Promise(() => void session.stop()));
  const events = gather(session, 'event');
  const query = session.fromRows([{ id: 1 }]).select((c) => ({ id: c.id }));
  await query.createOrReplaceTempView('ids');
  await expect(session.sql('SELECT sum(halt(id)) FROM ids').collect()).rejects.toThrow('stopped');
  await session.stop();
  expect(events.slice(-5).map(({ Event }) => Event.replace(/.*SparkListener/, ''))).toEqual([
    'TaskEnd',
    'StageCompleted',
    'JobEnd',
    'SQLExecutionEnd',
    'ApplicationEnd',
  ]);
  expect(events.at(-5)['Task End Reason'].Reason).toBe('TaskKilled');
  expect(readdirSync(scratch)).toEqual([]);
});

test('a scratch folder that cannot be used is named, with the setting that moves it', async () => {
  const file = join(scratchFolder(), 'a-file');
  writeFileSync(file, '');
  const session = await newSession({ 'spark.local.dir': file });
  await expect(session.range(3).collect()).rejects.toThrow(
    /Cannot keep scratch files in .*a-file.*spark\.local\.dir/,
  );
});

test.runIf(existsSync('/dev/full'))(
  'a full disk fails the query with a plain message, and is not retried',
  async () => {
    const scratch = scratchFolder();
    const session = await newSession({ 'spark.local.dir': scratch });
    const ends = gather(session, 'taskEnd');
    session.on('jobStart', () =>
      symlinkSync('/dev/full', join(scratch, readdirSync(scratch)[0], '0-0-0.data')),
    );
    await expect(session.range(100_000).collect()).rejects.toThrow('No space left on device');
    expect(ends).toHaveLength(1);
    expect(readdirSync(scratch)).toEqual([]);
  },
);
